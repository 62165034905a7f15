// The protocol's client. Its library is slow to load, so this is loaded while the server starts.
import type { ChildProcess } from "node:child_process";
import {
  CloseAction,
  ErrorAction,
  type InitializeParams,
  LanguageClient,
  type Middleware,
  State,
} from "vscode-languageclient/node";
import { log } from "./log";
import { DOCUMENTS } from "./protocol";

export class Client extends LanguageClient {
  constructor(process: ChildProcess, middleware: Middleware, onStop: () => void) {
    super("muster", "Muster", () => Promise.resolve(process), {
      documentSelector: DOCUMENTS,
      outputChannel: log,
      middleware,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => ({ action: CloseAction.DoNotRestart, handled: true }),
      },
    });
    this.onDidChangeState(({ newState }) => newState === State.Stopped && onStop());
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { musterFileChanges: true };
  }

  /** One failure makes the stock client show up to four messages; ours only logs them. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
