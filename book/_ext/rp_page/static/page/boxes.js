// Answer boxes, editable derivations and the playground. boxes.py writes their markup.
// A reader's text only ever goes into a field's value. The HTML that comes back is Python's.
const rpBoxes = (() => {
  const FROM_DISK = location.protocol === "file:";
  const PAUSE = 250; // milliseconds without typing before a preview
  const LONGEST_LINK = 8000; // characters that chat programs and mail pass on

  // A draft is what a box holds: its text, and the hypotheses that are not ticked.
  const draft = (kept) => (typeof kept === "string" ? { text: kept, unticked: [] } : { text: kept.text, unticked: kept.unticked ?? [] });
  const same = (one, other) => JSON.stringify(draft(one)) === JSON.stringify(draft(other));

  function option(kept) {
    const { text, unticked } = draft(kept);
    const label = text.trim().split("\n").pop().slice(0, 50) + (unticked.length ? ` (${unticked.length} unticked)` : "");
    return Object.assign(new Option(label, text), { draft: { text, unticked } });
  }

  async function fill(element, html) {
    MathJax.typesetClear([element]);
    element.innerHTML = html;
    await MathJax.startup.promise;
    await MathJax.typesetPromise([element]);
  }

  class Box {
    constructor(root) {
      this.root = root;
      this.key = root.dataset.key;
      this.request = JSON.parse(root.dataset.request);
      this.field = this.part("field");
      this.ticks = [...root.querySelectorAll("input[type=radio], input[type=checkbox]")];
      this.menu = root.querySelector("select");
      this.opening = draft(this.field?.defaultValue ?? "");
      this.typed = rpWork.read(this.key).typed !== false;
      this.restore(this.stored());
      this.listEarlier();
      root.classList.add(FROM_DISK ? "rp-from-disk" : "rp-live");

      // Follow another tab that goes on typing from this box's text. Otherwise each keeps its own.
      rpWork.watch(this.key, (before, after) => {
        if (after.typed !== false && same(this.held(before), this.state())) this.follow(this.held(after));
        this.listEarlier();
      });
      // A page that Back brings out of the browser's cache has heard of no change.
      addEventListener("pageshow", ({ persisted }) => persisted && this.follow(this.stored()));

      this.menu.addEventListener("change", () => {
        const [chosen] = this.menu.selectedOptions;
        if (chosen.index) this.replace(chosen.draft ?? draft(chosen.value), Boolean(chosen.draft));
      });
      root.addEventListener("input", ({ target }) => target === this.menu || this.edited(target));
      root.addEventListener("click", ({ target, detail }) => {
        const button = target.closest("button");
        if (button?.dataset.insert) this.insert(button.dataset.insert);
        // The first click of a double click may have moved the page under the second.
        else if (button && detail < 2) this[button.dataset.action]();
      });
      root.addEventListener("keydown", (event) => {
        const oneLine = event.target.matches("input, textarea[data-one-line]") && !event.shiftKey;
        if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey || oneLine)) return;
        event.preventDefault();
        this.check();
      });
    }

    part(name) {
      return this.root.querySelector(`.rp-${name}`);
    }

    values(checked) {
      return this.ticks.filter((tick) => tick.checked === checked).map((tick) => tick.value);
    }

    state() {
      if (!this.field) return { text: this.values(true).join(", ") };
      return { text: this.field.value, unticked: this.values(false) };
    }

    held(record) {
      return record.text === undefined ? this.opening : draft(record);
    }

    stored() {
      return this.held(rpWork.read(this.key));
    }

    restore({ text, unticked }) {
      if (this.field) this.field.value = text;
      for (const tick of this.ticks)
        tick.checked = this.field ? !unticked.includes(tick.value) : text.split(", ").includes(tick.value);
      this.seen = this.state();
      this.grow();
    }

    // Store the box, and file what it displaces among the earlier drafts, which are never dropped.
    // The stored draft is displaced if it is not the one that this box last saw.
    save(typed, displaced = []) {
      const record = rpWork.read(this.key);
      const [state, stored] = [this.state(), this.stored()];
      const unseen = record.typed !== false && !same(stored, this.seen) ? [stored] : [];
      const own = [...displaced, ...unseen].filter((one) => one.text.trim() && !same(one, state) && !same(one, this.opening));
      const earlier = [...own, ...(record.earlier ?? [])].filter((one, k, all) => k === all.findIndex((other) => same(one, other)));
      [this.seen, this.typed] = [state, typed];
      const kept = rpWork.keep(this.key, { ...state, typed, earlier, changed: record.changed || !same(stored, state) });
      if (!kept) this.say((this.notice = "This browser does not let the page save your work."));
      this.listEarlier();
    }

    // Put another draft in the box. `typed` says whether it is the reader's own.
    replace(other, typed = false) {
      const [before, seen] = [this.state(), this.seen];
      if (!same(before, other)) this.before = { draft: before, typed: this.typed };
      this.restore(other);
      this.seen = seen;
      this.save(typed, this.before?.typed ? [this.before.draft] : []);
      this.replaced();
    }

    follow(other) {
      if (same(other, this.state())) return;
      this.restore(other);
      [this.typed, this.before] = [rpWork.read(this.key).typed !== false, null];
      this.listEarlier();
      this.outdate();
    }

    replaced() {
      this.outdate();
    }

    reset() {
      this.replace(this.opening);
    }

    undo() {
      const { draft, typed } = this.before;
      this.replace(draft, typed);
      this.before = null;
      this.listEarlier();
      (this.field ?? this.part("reset")).focus({ preventScroll: true });
    }

    listEarlier() {
      const { earlier = [] } = rpWork.read(this.key);
      const group = this.part("earlier");
      group.replaceChildren(...earlier.map(option));
      group.hidden = !earlier.length;
      this.menu.hidden = this.menu.length === 1;
      this.root.classList.toggle("rp-replaced", Boolean(this.before));
    }

    // The feedback and the preview are of a text that the box no longer holds.
    outdate() {
      this.part("result").classList.add("rp-stale");
      this.part("preview").classList.add("rp-stale");
    }

    grow() {
      if (!this.field) return;
      const least = this.field.hasAttribute("data-one-line") ? 0 : 1;
      this.field.rows = Math.min(this.field.value.split("\n").length + least, 20);
    }

    say(text, progress = null) {
      const [message, bar] = [this.part("message"), this.part("progress")];
      if (message.textContent !== text) message.textContent = text;
      bar.hidden = !progress;
      if (progress?.loaded < progress?.total) bar.value = progress.loaded / progress.total;
      else bar.removeAttribute("value");
    }

    // Ask the checker about the box as it stands. Return nothing if that fails.
    async ask(extra, doing) {
      const report = (progress) => {
        if (!progress) return this.say(this.checking ? "Checking…" : doing);
        const started = progress.loaded >= progress.total;
        this.say(started ? "Starting the checker…" : "Loading the checker…", progress);
      };
      try {
        const reply = await rpChecker.ask({ ...this.request, ...this.state(), ...extra }, report, this);
        if (doing || !this.checking) this.say(this.notice ?? "");
        return reply;
      } catch (error) {
        this.say(`${error.message.replace(/\.$/, "")}. Your text is kept. Press Check to try again.`);
      }
    }

    edited() {
      this.grow();
      this.before = null;
      this.save(true);
      this.menu.value = "";
      this.part("result").classList.add("rp-stale");
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.preview(), PAUSE);
    }

    async preview() {
      if (FROM_DISK || this.previewing) return;
      this.previewing = true;
      const { text } = this.state();
      const reply = await this.ask({ preview: true }, "");
      this.previewing = false;
      if (!reply) return;
      if (text !== this.state().text) return this.preview();
      // Half a formula has no preview, so the last one stays, dimmed.
      this.part("preview").classList.toggle("rp-stale", !reply.html);
      if (reply.html || !text.trim()) await fill(this.part("preview"), reply.html);
    }

    // Ask for the tutor's hint from the last good line. Asking again shows more of it.
    next() {
      const more = this.root.querySelector(".rp-result:not(.rp-stale) .rp-hint-next details:not([open])");
      if (more) more.open = true;
      else this.check({ hint: true });
    }

    async check(extra = {}) {
      if (FROM_DISK || this.checking) return;
      const [result, asked] = [this.part("result"), JSON.stringify(this.state())];
      clearTimeout(this.timer);
      this.checking = true;
      this.root.classList.add("rp-busy");
      const reply = await this.ask(extra, "Checking…");
      this.checking = false;
      if (document.activeElement === this.part("stop")) this.part("check").focus();
      this.root.classList.remove("rp-busy");
      if (!reply) return;
      if (asked !== JSON.stringify(this.state())) return this.check(extra);
      if (reply.status === "right") rpWork.keep(this.key, { solved: true, changed: false });
      if (reply.status === "wrong") rpWork.keep(this.key, { changed: true });
      this.explain?.(reply);
      result.classList.remove("rp-stale");
      result.dataset.status = reply.status;
      await fill(result, reply.html);
    }

    stop() {
      clearTimeout(this.timer);
      rpChecker.stop(this);
    }

    // Type a symbol. The caret goes into its first pair of empty brackets.
    insert(text) {
      const start = this.field.selectionStart;
      this.field.focus();
      document.execCommand("insertText", false, text); // The only way that Undo knows of.
      const hole = text.search(/\{\}|\(\)/);
      if (hole >= 0) this.field.setSelectionRange(start + hole + 1, start + hole + 1);
    }
  }

  class Derivation extends Box {
    edited(target) {
      super.edited();
      this.explain({});
      if (this.ticks.includes(target)) this.check();
    }

    replaced() {
      super.replaced();
      this.check();
    }

    outdate() {
      super.outdate();
      this.explain({});
    }

    // Say, beside the tick-boxes, what unticking them has done.
    explain({ effect }) {
      const line = this.part("effect");
      if (line) line.textContent = effect || (line.dataset.prompt ?? "");
    }
  }

  class Playground extends Box {
    constructor(root) {
      super(root);
      // An edit stays within reach here, even once the book has changed or dropped its derivation.
      const givens = JSON.parse(this.part("edits").dataset.givens);
      const edits = rpWork.keys("derivation ").flatMap((key) => {
        const record = rpWork.read(key);
        const drafts = [...(record.typed === false ? [] : [record]), ...(record.earlier ?? [])].map(draft);
        return drafts.filter(({ text }) => text?.trim()).map(({ text, unticked }) => {
          const ticked = (givens[key] ?? []).filter((line) => !unticked?.includes(line));
          return ticked.map((line) => `% given ${line}\n`).join("") + text;
        });
      });
      const texts = new Set(edits);
      this.part("edits").append(...[...texts].map(option));
      this.part("edits").hidden = !texts.size;
      addEventListener("hashchange", () => this.openLink());
      this.openLink();
    }

    openLink() {
      const text = new URLSearchParams(location.hash.slice(1)).get("text");
      if (text === null) return;
      history.replaceState(null, "", location.pathname); // A reload must keep later edits.
      this.replace(draft(text));
    }

    replaced() {
      super.replaced();
      this.part("address").hidden = true;
      this.check();
    }

    edited() {
      super.edited();
      this.part("address").hidden = true;
    }

    async share() {
      this.say(await offer(this.part("address"), location, { text: this.field.value }));
    }
  }

  // Show a link in a field, and copy it. Its text travels after the #, which a browser sends to no server.
  async function offer(field, page, parameters) {
    const address = new URL(page, location);
    address.hash = new URLSearchParams(parameters);
    if (address.href.length > LONGEST_LINK) return "This text is too long for a link.";
    Object.assign(field, { value: address.href, hidden: false }).select();
    try {
      await navigator.clipboard.writeText(field.value);
      return "The link is copied.";
    } catch {
      return "Copy the link from here.";
    }
  }

  async function openEditor(fold) {
    fold.append(fold.querySelector("template").content);
    new Derivation(fold.querySelector(".rp-answer")).check();
    await MathJax.startup.promise;
    await MathJax.typesetPromise([...fold.querySelectorAll("fieldset")]);
  }

  document.addEventListener("DOMContentLoaded", () => {
    for (const root of document.querySelectorAll("[data-kind=answer]")) new Box(root);
    for (const root of document.querySelectorAll("[data-kind=playground]")) new Playground(root);
    for (const fold of document.querySelectorAll(".rp-edit"))
      fold.addEventListener("toggle", () => openEditor(fold), { once: true });
  });

  return { Box, fill, offer, FROM_DISK };
})();
