// The page's side of the worker. Nothing is downloaded until the first request.
// These are classic scripts, since a browser loads no module from disk.
const rpChecker = (() => {
  const WORKER = new URL("worker.mjs", document.currentScript.src);
  const queue = []; // {request, report, resolve, reject}; the worker has the first one
  let worker = null;
  let ready = false;
  let progress = { loaded: 0, total: 1 };

  function end(error) {
    worker?.terminate();
    [worker, ready, progress] = [null, false, { loaded: 0, total: 1 }];
    for (const job of queue.splice(0)) job.reject(error);
  }

  function receive({ data }) {
    if (data.error !== undefined) {
      const what = ready ? "The checker failed" : "The checker could not be loaded";
      return end(new Error(`${what}: ${data.error}`));
    }
    if (data.total) progress = data;
    if (data.ready) ready = true;
    if (data.reply) queue.shift().resolve(data.reply);
    else for (const job of queue) job.report(ready ? null : progress);
    if (!data.total && queue.length) worker.postMessage(queue[0].request);
  }

  // `report` is told how much has been loaded, and then null.
  function ask(request, report = () => {}) {
    return new Promise((resolve, reject) => {
      if (!worker) {
        worker = new Worker(WORKER, { type: "module" });
        worker.onmessage = receive;
        worker.onerror = ({ message }) => receive({ data: { error: message ?? "no answer" } });
      }
      if (queue.push({ request, report, resolve, reject }) === 1 && ready) worker.postMessage(request);
      report(ready ? null : progress);
    });
  }

  // Python cannot be interrupted in a worker, so the next request starts a new one.
  return { ask, stop: () => end(new Error("Stopped")) };
})();
