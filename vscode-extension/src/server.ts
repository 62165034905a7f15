import * as vscode from "vscode";
import { CloseAction, ErrorAction, LanguageClient, State } from "vscode-languageclient/node";
import type { Executable } from "vscode-languageclient/node";
import { adviseOnFailure } from "./advice";
import { chosenProgram, prepareLaunch } from "./launch";
import { log, messageOf } from "./log";
import { DOCUMENTS } from "./protocol";
import { RepeatFilter } from "./repeats/filter";

/** A crash is restarted unless it follows the last one this soon. */
const CRASH_LOOP_MS = 60_000;

/** One failure makes the stock client show up to four messages; ours only logs them. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

/** The life of the server. Starts and stops take turns, so there is never more than one. */
export class Server {
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when the server starts, stops or publishes diagnostics. */
  readonly onDidChange = this.changed.event;

  private readonly repeats = new RepeatFilter(() => this.changed.fire());
  private client: LanguageClient | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private lastAttempt: { program: string | undefined } | undefined;
  private lastCrash = 0;

  constructor(private readonly context: vscode.ExtensionContext) {
    context.subscriptions.push(this.changed, this.repeats);
  }

  get running(): LanguageClient | undefined {
    return this.client?.isRunning() ? this.client : undefined;
  }

  /** Gives nothing when the server can't start; the user has then been told why. */
  start(): Promise<LanguageClient | undefined> {
    const attemptWhenAsked = this.lastAttempt;
    return this.inTurn(async () => {
      // An attempt made while this call waited counts for it too, or a failure would show twice.
      if (!this.running && this.lastAttempt === attemptWhenAsked) await this.launch();
      return this.running;
    });
  }

  restart(): Promise<void> {
    return this.inTurn(() => this.launch());
  }

  followSettings(): Promise<void> {
    return this.inTurn(async () => {
      if (this.lastAttempt && this.lastAttempt.program !== chosenProgram()) await this.launch();
    });
  }

  async stop(): Promise<void> {
    const client = this.running;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => log.warn(messageOf(error)));
    this.repeats.clear();
    this.changed.fire();
  }

  private inTurn<T>(task: () => Promise<T>): Promise<T> {
    const result = this.queue.then(task);
    this.queue = result.catch(() => undefined);
    return result;
  }

  private async launch(): Promise<void> {
    await this.stop();
    const program = chosenProgram();
    try {
      const executable = await prepareLaunch(this.context, program);
      log.info(`Starting ${executable.command}`);
      this.client = await this.connect(executable);
      log.info("The server is running.");
    } catch (error) {
      if (!(error instanceof vscode.CancellationError)) void adviseOnFailure(error, program);
    }
    this.lastAttempt = { program };
    this.changed.fire();
  }

  private async connect(executable: Executable): Promise<LanguageClient> {
    const client = new QuietClient("muster", "Muster", executable, {
      documentSelector: DOCUMENTS,
      outputChannel: log,
      middleware: this.repeats.middleware,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => ({ action: CloseAction.DoNotRestart, handled: true }),
      },
    });
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Stopped && client === this.client) void this.recover();
    });
    await client.start();
    return client;
  }

  private async recover(): Promise<void> {
    const looping = Date.now() - this.lastCrash < CRASH_LOOP_MS;
    this.lastCrash = Date.now();
    if (!looping) return this.restart();
    await this.stop();
    await adviseOnFailure("The server keeps stopping.", this.lastAttempt?.program);
  }
}
