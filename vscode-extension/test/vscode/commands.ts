// Steps that the tests of commands share.
import { expect } from "@playwright/test";
import type { Window } from "./window";

export const dialog = ({ page }: Window) => page.locator(".monaco-dialog-box");
export const tabs = ({ page }: Window) => page.locator(".tab");
export const unsaved = ({ page }: Window) => page.locator(".tab.dirty");
export const button = ({ webview }: Window, name: string) =>
  webview.getByRole("button", { name, exact: true });
export const message = ({ messages }: Window, text: string | RegExp) =>
  messages.filter({ hasText: text });

export async function choose(window: Window, command: string, pick: string): Promise<void> {
  await window.run("Notifications: Clear All Notifications");
  await window.run(`Muster: ${command}`);
  await window.picks.filter({ hasText: pick }).first().click();
}

/** Presses Ctrl+Z once, which must leave nothing to save. */
export async function undo(window: Window, isUndone: () => boolean): Promise<void> {
  await window.press("Control+z");
  await expect.poll(isUndone).toBe(true);
  await expect(unsaved(window)).toHaveCount(0);
}
