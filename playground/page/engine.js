// Runs mirlab's commands in a worker, which is killed if it takes too long or its answer is not wanted.
import xz from 'xz-decompress';

const PATIENCE_MILLISECONDS = 300; // with a job that has been superseded

export async function loadModule() {
  const response = await fetch(new URL('mirlab.bin', import.meta.url));
  if (!response.ok) throw new Error(`the server answered ${response.status} for mirlab.bin`);
  return WebAssembly.compile(await new Response(new xz.XzReadableStream(response.body)).arrayBuffer());
}

export class Engine {
  #module; #seconds; #worker; #running; #waiting;

  constructor(module, seconds) {
    this.#module = module;
    this.#seconds = seconds;
    this.#startWorker();
  }

  // `files` has the text of each file by its name, and a command is the words after `mirlab`. Gives
  // {status, out, err} for each command, or null if run was called again meanwhile.
  run(files, commands) {
    return new Promise(resolve => {
      const isFirstToWait = !this.#waiting;
      this.#waiting?.resolve(null);
      this.#waiting = {files, commands, resolve, results: []};
      if (!this.#running) this.#startJob();
      else if (isFirstToWait) this.#limit(PATIENCE_MILLISECONDS);
    });
  }

  #startWorker() {
    this.#worker = new Worker(new URL('worker.js', import.meta.url));
    this.#worker.onmessage = ({data}) => data.crash ? this.#kill(data.crash) : this.#take(data);
    this.#worker.onerror = () => this.#running && this.#kill('its worker cannot start');
    this.#worker.postMessage({module: this.#module});
  }

  #startJob() {
    const {files, commands} = this.#running = this.#waiting;
    this.#waiting = null;
    this.#running.startedAt = performance.now();
    this.#limit(this.#seconds * 1000);
    this.#worker.postMessage({files, commands});
  }

  #limit(milliseconds) {
    const job = this.#running;
    clearTimeout(job.timer);
    job.timer = setTimeout(() => this.#kill(`it had not finished after ${this.#seconds} seconds`),
      job.startedAt + milliseconds - performance.now());
  }

  #take(result) {
    const job = this.#running;
    if (job.results.push(result) < job.commands.length) return;
    clearTimeout(job.timer);
    job.resolve(this.#waiting ? null : job.results);
    this.#running = null;
    if (this.#waiting) this.#startJob();
  }

  #kill(reason) {
    this.#worker.onmessage = this.#worker.onerror = null;
    this.#worker.terminate();
    this.#startWorker();
    for (const job = this.#running; job && job === this.#running;)
      this.#take({status: null, out: '', err: `mirlab: error: the command was stopped: ${reason}\n`});
  }
}
