import * as vscode from "vscode";
import { InstallError } from "./install/installer";
import { log, messageOf } from "./log";
import { PATH_SETTING } from "./settings";

const BUTTONS = {
  "Get Python": async () => {
    await vscode.env.openExternal(vscode.Uri.parse("https://www.python.org/downloads/"));
    // The click closed the message, and with it the way to go on.
    await advise("Once Python is installed, Muster can finish setting up.", "Try Again");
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

/** A notification runs its lines together, so a message of several gets a dialog. */
export function tell(kind: "Information" | "Error", message: string): void {
  const [first = "", ...rest] = message.trim().split("\n");
  const options = { modal: rest.length > 0, detail: rest.join("\n") };
  void vscode.window[`show${kind}Message`](withoutLinks(first), options);
}

/** Notifications make links of `[text](target)`, which could come from a name in a file. */
export function withoutLinks(message: string): string {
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
  switch (error instanceof InstallError ? error.reason : "failed") {
    case "no-python": {
      const venv = process.platform === "linux" ? " (on Debian and Ubuntu, with python3-venv)" : "";
      return advise(
        `Muster needs Python 3.11 or later. Install it${venv}, then try again.`,
        "Get Python",
        "Try Again",
      );
    }
    case "no-network":
      return advise(
        "Muster needs the internet once, to download a few Python libraries. " +
          "Check your connection or proxy, then try again.",
        "Try Again",
        "Show Log",
      );
    case "no-libraries":
      return advise(
        "Muster couldn't download its Python libraries. The download site may be busy, so try " +
          "again in a few minutes. If pip is set to use a mirror, check that too.",
        "Try Again",
        "Show Log",
      );
    case "failed":
      return advise(
        "Muster isn't running, so nothing is being checked. The log says why.",
        "Show Log",
        "Try Again",
      );
  }
}
