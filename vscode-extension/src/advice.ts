import * as vscode from "vscode";
import { log, messageOf } from "./log";
import { NoPython, NoVisualCpp, TARGET } from "./runtime";
import { PATH_SETTING } from "./settings";

/** The x64 installer also serves Windows on Arm. */
const VISUAL_CPP_INSTALLER = "https://aka.ms/vs/17/release/vc_redist.x64.exe";

const BUTTONS = {
  "Get It from Microsoft": async () => {
    await vscode.env.openExternal(vscode.Uri.parse(VISUAL_CPP_INSTALLER));
    // The click closed the message, and with it the way to go on.
    await advise("Once Microsoft's installer has finished, Muster can start.", "Try Again");
  },
  "New Catalogue": () => vscode.commands.executeCommand("muster.newCatalogue"),
  "Try Again": () => vscode.commands.executeCommand("muster.restart"),
  "Show Log": () => vscode.commands.executeCommand("muster.showLog"),
  "Open Setting": () =>
    vscode.commands.executeCommand("workbench.action.openSettings", PATH_SETTING),
};

export async function advise(message: string, ...buttons: (keyof typeof BUTTONS)[]): Promise<void> {
  // Only an error stays on screen until it is answered.
  const pressed = await vscode.window.showErrorMessage(message, ...buttons);
  if (pressed) await BUTTONS[pressed]();
}

/** What each button of a message does, by its title. */
export type Buttons = Record<string, () => Thenable<unknown>>;

/** A notification runs its lines together, so a message of several gets a dialog. */
export function tell(
  kind: "Information" | "Warning" | "Error",
  message: string,
  buttons: Buttons = {},
): void {
  const [first = "", ...rest] = message.trim().split("\n");
  const options = { modal: rest.length > 0, detail: rest.join("\n") };
  const items: vscode.MessageItem[] = Object.keys(buttons).map((title) => ({ title }));
  // Without a button to close it, a dialog would get "Cancel".
  if (options.modal && items.length) items.push({ title: "OK", isCloseAffordance: true });
  const shown = vscode.window[`show${kind}Message`](withoutLinks(first), options, ...items);
  Promise.resolve(shown)
    .then((pressed) => pressed && buttons[pressed.title]?.())
    .catch(tellOfFailure);
}

export function tellOfFailure(error: unknown): void {
  tell("Error", messageOf(error));
}

/** Notifications make links of `[text](target)`, which could come from a name in a file. */
function withoutLinks(message: string): string {
  return message.replaceAll("](", "] (");
}

/** Says in one message why there is no server, and what to do about it. */
export function adviseOnFailure(error: unknown, chosenProgram: string | undefined): Promise<void> {
  log.error(messageOf(error));
  if (chosenProgram) {
    return advise(
      `Muster can't run the program that ${PATH_SETTING} names. ` +
        "Correct that setting, or clear it to use the built-in server.",
      "Open Setting",
      "Show Log",
    );
  }
  if (error instanceof NoVisualCpp) {
    return advise(
      "Muster needs Microsoft's free Visual C++ runtime, which this computer lacks. " +
        `Install it from ${VISUAL_CPP_INSTALLER}, then try again.`,
      "Get It from Microsoft",
      "Try Again",
    );
  }
  if (error instanceof NoPython) {
    return advise(
      `This copy of Muster isn't for this kind of computer. Install muster-${TARGET}.vsix, ` +
        `or if there is none, name a muster-lsp program in ${PATH_SETTING}.`,
      "Open Setting",
    );
  }
  return advise(
    "Muster isn't running, so nothing is being checked. The log says why.",
    "Show Log",
    "Try Again",
  );
}
