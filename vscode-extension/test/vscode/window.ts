import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, type Locator, type Page, test } from "@playwright/test";

/** For a step that is tried again, because a list on screen doesn't refresh by itself. */
const BRIEFLY = { timeout: 3000 };
const PATIENTLY = { timeout: 90_000 };

/** A VS Code window, driven by keyboard and mouse. */
export class Window {
  readonly editor: Locator;
  readonly squiggles: Locator;
  readonly points: Locator;
  readonly messages: Locator;
  readonly problems: Locator;
  readonly suggestions: Locator;
  readonly picks: Locator;
  readonly language: Locator;
  readonly webview: Locator;

  constructor(
    readonly page: Page,
    private readonly profile: string,
  ) {
    this.editor = page
      .locator(".editor-group-container.active .editor-instance .view-lines")
      .first();
    this.squiggles = page.locator(".editor-instance").locator(".squiggly-error, .squiggly-warning");
    this.points = page.locator('[id="muster.muster.points"]');
    this.messages = page.locator(".notifications-toasts .notification-list-item");
    this.problems = page.locator(".markers-panel .monaco-list-row[aria-level='2']");
    this.suggestions = page.locator(".suggest-widget.visible .monaco-list-row");
    this.picks = page.locator(".quick-input-list .monaco-list-row");
    this.language = page.locator('[id="status.editor.mode"]');
    this.webview = page
      .frameLocator("iframe.webview")
      .frameLocator("#active-frame")
      .locator("body");
  }

  /** What the extension has written to its log. */
  log(): string {
    const logs = path.join(this.profile, "logs");
    return readdirSync(logs, { recursive: true, encoding: "utf8" })
      .filter((name) => path.basename(name) === "Muster.log")
      .map((name) => readFileSync(path.join(logs, name), "utf8"))
      .join("");
  }

  async waitForLog(text: string, times = 1): Promise<void> {
    await expect.poll(() => this.log().split(text).length - 1, PATIENTLY).toBe(times);
  }

  waitForServer(starts = 1): Promise<void> {
    return this.waitForLog("The server is running.", starts);
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  type(text: string): Promise<void> {
    return this.page.keyboard.type(text);
  }

  /** Types over each of a skeleton's blanks, and waits for the suggestion given with it, if any. */
  async fillIn(...blanks: (string | [typed: string, suggested: string])[]): Promise<void> {
    for (const blank of blanks) {
      const [typed, suggested] = typeof blank === "string" ? [blank] : blank;
      await this.type(typed);
      if (suggested) await expect(this.suggestions.first()).toContainText(suggested);
      await this.press("Tab");
    }
  }

  /** Moves down the suggestions to one, and takes it with Enter. */
  async accept(label: string | RegExp): Promise<void> {
    const wanted = this.suggestions.filter({
      has: this.page.locator(".label-name", { hasText: label }),
    });
    const index = await wanted.first().getAttribute("data-index");
    for (let row = 0; row < Number(index); row++) await this.press("ArrowDown");
    await expect(wanted.first()).toHaveClass(/focused/);
    await this.press("Enter");
  }

  /** Answers a dialog for saving, and gives the path that it proposed. */
  async saveDialog(instead?: string): Promise<string> {
    const input = this.page.locator(".quick-input-box input");
    await expect(input).toHaveValue(/^\/.*\.\w+$/);
    await expect(this.picks.first()).toBeVisible();
    const proposed = await input.inputValue();
    if (instead) await input.fill(instead);
    await this.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
    return proposed;
  }

  async save(): Promise<void> {
    await this.press("Control+s");
    await expect(this.page.locator(".tab.active.dirty")).toHaveCount(0);
  }

  async quickOpen(query: string, label: string): Promise<void> {
    const pick = this.picks.filter({ hasText: label }).first();
    await expect(async () => {
      await this.press("F1");
      await this.page.locator(".quick-input-box input").fill(query, BRIEFLY);
      await pick.click(BRIEFLY);
    }).toPass(PATIENTLY);
  }

  run(command: string): Promise<void> {
    return this.quickOpen(`>${command}`, command);
  }

  async openFile(name: string): Promise<void> {
    const base = path.basename(name);
    await this.quickOpen(name, base);
    await expect(this.page.locator(`.monaco-editor.focused[data-uri$="/${base}"]`)).toBeVisible();
  }

  /** Opens a catalogue or a list, and waits until it has our language. */
  async openOurs(name: string): Promise<void> {
    await this.openFile(name);
    await expect(this.language).toHaveText("Muster");
  }

  /** Selects the first occurrence of the text. */
  async select(text: string): Promise<void> {
    await this.press("Control+Home", "Control+f");
    const find = this.page.locator(".find-widget.visible");
    await find.getByRole("textbox", { name: "Find" }).fill("");
    await this.page.keyboard.insertText(text);
    await expect(find.locator(".matchesCount")).toHaveText(/^1 of/);
    await this.press("Shift+Escape"); // Escape alone would first close a message.
    await expect(find).toBeHidden();
    // VS Code notes on a timer that the box lost the focus, and until then Enter finds again.
    await this.page.evaluate(() => new Promise((done) => setTimeout(done)));
  }

  async replace(text: string, replacement: string): Promise<void> {
    await this.select(text);
    await this.press("Delete");
    await this.type(replacement);
  }

  async applyQuickFix(title: string | RegExp): Promise<void> {
    const actions = this.page.locator(".action-widget .monaco-list-row.action");
    await expect(async () => {
      await this.press("Escape", "Control+.");
      await expect(actions.and(this.page.locator(".focused"))).toContainText(title, BRIEFLY);
    }).toPass(PATIENTLY);
    await this.press("Enter");
  }

  /** Opens the quick fixes, and moves down to one. */
  async offerQuickFix(title: RegExp): Promise<void> {
    const actions = this.page.locator(".action-widget .monaco-list-row.action");
    await expect(async () => {
      await this.press("Escape", "Control+.");
      await expect(actions.filter({ hasText: title })).not.toHaveCount(0, BRIEFLY);
    }).toPass(PATIENTLY);
    const index = (await actions.allTextContents()).findIndex((text) => title.test(text));
    for (let row = 0; row < index; row++) await this.press("ArrowDown");
    await expect(actions.and(this.page.locator(".focused"))).toContainText(title);
  }

  async showProblems(): Promise<void> {
    await this.run("Problems: Focus on Problems View");
    await expect(this.page.locator(".markers-panel")).toBeVisible();
  }

  /** Goes beside the test's other results, unless SCREENSHOTS names a folder to publish it in. */
  async screenshot(name: string): Promise<void> {
    const { outputDir, tags } = test.info();
    const published = tags.includes("@screenshot") ? process.env.SCREENSHOTS : undefined;
    const file = path.resolve(published ?? outputDir, `${name}.png`);
    await this.page.screenshot({ path: file, animations: "disabled" });
  }
}
