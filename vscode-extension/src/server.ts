import type { ChildProcess } from "node:child_process";
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import type { LanguageClient, Middleware } from "vscode-languageclient/node";
import { adviseOnFailure } from "./advice";
import { spawnServer } from "./launch";
import { log, messageOf } from "./log";
import { currentSettings, type Settings } from "./settings";

/** A crash is restarted unless it follows the last one this soon. */
const CRASH_LOOP_MS = 60_000;
/** Our own server is known to be one, so only a slow computer can hold it up. */
const SECONDS_TO_ANSWER = { chosen: 20, own: 120 };

/** The life of the server. Starts and stops take turns, so there is never more than one. */
export class Server {
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when the server starts or stops, and when it has checked something. */
  readonly onDidChange = this.changed.event;

  private readonly settled = new vscode.EventEmitter<boolean>();
  /** Tells whether the server can run, after each start and each failure. */
  readonly onDidSettle = this.settled.event;

  /** What the features add to the client's handling of messages. */
  middleware: Middleware = {};

  /** Ends once the open files have their language after a start, which commands go by. */
  languagesChosen: Promise<unknown> = Promise.resolve();

  private client: LanguageClient | undefined;
  private process: ChildProcess | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private settings: Settings | undefined;
  private attempts = 0;
  private stopWaiting: (() => void) | undefined;
  private lastCrash = 0;

  constructor(private readonly context: vscode.ExtensionContext) {
    context.subscriptions.push(this.changed, this.settled);
  }

  get running(): LanguageClient | undefined {
    return this.client?.isRunning() ? this.client : undefined;
  }

  /** Gives nothing when the server can't start; the user has then been told why. */
  start(): Promise<LanguageClient | undefined> {
    const attemptsWhenAsked = this.attempts;
    return this.inTurn(async () => {
      // An attempt made while this call waited counts for it too, or a failure would show twice.
      if (!this.running && this.attempts === attemptsWhenAsked) await this.launch();
      await this.languagesChosen;
      return this.running;
    });
  }

  restart(): Promise<void> {
    this.stopWaiting?.();
    return this.inTurn(() => this.launch());
  }

  async followSettings(): Promise<void> {
    if (this.settings && !isDeepStrictEqual(this.settings, currentSettings())) await this.restart();
  }

  async stop(): Promise<void> {
    const { running, process } = this;
    this.client = this.process = undefined;
    await running?.dispose().catch((error: unknown) => log.warn(messageOf(error)));
    process?.kill("SIGKILL");
    this.changed.fire();
  }

  private inTurn<T>(task: () => Promise<T>): Promise<T> {
    const result = this.queue.then(task);
    this.queue = result.catch(() => undefined);
    return result;
  }

  private async launch(): Promise<void> {
    await this.stop();
    const settings = (this.settings = currentSettings());
    try {
      this.process = spawnServer(this.context, settings);
      const seconds = SECONDS_TO_ANSWER[settings.program ? "chosen" : "own"];
      this.client = await this.connect(this.process, seconds);
      log.info("The server is running.");
      this.settled.fire(true);
      this.changed.fire();
    } catch (error) {
      await this.giveUp(error);
    }
    this.attempts++;
  }

  /** The client alone would wait for ever for a program that ends early or never answers. */
  private connect(process: ChildProcess, seconds: number): Promise<LanguageClient> {
    let timer: NodeJS.Timeout | undefined;
    return new Promise<LanguageClient>((resolve, reject) => {
      const fail = (reason: string) => reject(new Error(`The program ${reason}.`));
      process.on("error", reject);
      process.on("exit", (status, signal) => fail(`ended with status ${status ?? signal}`));
      timer = setTimeout(fail, seconds * 1000, `gave no answer in ${seconds} seconds`);
      this.stopWaiting = () => reject(new vscode.CancellationError());
      // The start also counts as done if the connection closes meanwhile.
      const started = (client: LanguageClient) =>
        client.isRunning() ? resolve(client) : fail("closed the connection");
      this.startClient(process).then(started, reject);
    }).finally(() => clearTimeout(timer));
  }

  private async startClient(process: ChildProcess): Promise<LanguageClient> {
    const { Client } = await import("./client.js");
    const middleware: Middleware = {
      ...this.middleware,
      handleDiagnostics: (uri, diagnostics, next) => {
        next(uri, diagnostics);
        this.changed.fire();
      },
    };
    const client: LanguageClient = new Client(process, middleware, () => {
      if (client === this.client) void this.recover();
    });
    client.onNotification("muster/checked", () => this.changed.fire());
    await client.start();
    return client;
  }

  private async recover(): Promise<void> {
    const looping = Date.now() - this.lastCrash < CRASH_LOOP_MS;
    this.lastCrash = Date.now();
    await (looping ? this.giveUp("The server keeps stopping.") : this.restart());
  }

  private async giveUp(error: unknown): Promise<void> {
    await this.stop();
    this.settled.fire(false);
    if (error instanceof vscode.CancellationError) return;
    void adviseOnFailure(error, this.settings?.program);
  }
}
