// The reader's work, kept in this browser, and the marks that show how far they have come.
const rpWork = (() => {
  // Two copies of the book on one host keep their work apart.
  const PREFIX = `rp_teach:${new URL("../..", document.currentScript.src).pathname}:`;

  function read(key) {
    try {
      return JSON.parse(localStorage.getItem(PREFIX + key)) ?? {};
    } catch {
      return {};
    }
  }

  // Return whether the browser kept it.
  function keep(key, changes) {
    try {
      localStorage.setItem(PREFIX + key, JSON.stringify({ ...read(key), ...changes }));
    } catch {
      return false;
    }
    if (changes.solved) showProgress();
    return true;
  }

  // rpExercises lists, for each page, the keys of the exercises that it can check.
  function showProgress() {
    const solved = (keys) => keys.filter((key) => read(key).solved).length;
    for (const element of document.querySelectorAll("[data-key]"))
      element.classList.toggle("rp-solved", Boolean(read(element.dataset.key).solved));
    for (const link of document.querySelectorAll(".bd-docs-nav a.reference")) {
      const page = Object.keys(rpExercises).find((name) => link.pathname.endsWith(`/${name}.html`));
      const keys = rpExercises[page] ?? [];
      if (solved(keys)) link.dataset.solved = `${solved(keys)}/${keys.length}`;
    }
    const all = Object.values(rpExercises).flat();
    for (const total of document.querySelectorAll(".rp-total"))
      total.textContent = `You have solved ${solved(all)} of the ${all.length} exercises that the page can check.`;
  }

  addEventListener("pageshow", showProgress);
  addEventListener("storage", showProgress);
  return { read, keep };
})();
