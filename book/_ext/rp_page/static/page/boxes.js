// Answer boxes, editable derivations and the playground. boxes.py writes their markup.
// A reader's text only ever goes into a field's value. The HTML that comes back is Python's.
(() => {
  const FROM_DISK = location.protocol === "file:";
  const PAUSE = 250; // milliseconds without typing before a preview
  const LONGEST_LINK = 8000; // characters that chat programs and mail pass on
  const EARLIER = 10; // texts that the playground keeps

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
      this.restore(rpWork.read(this.key));
      root.classList.add(FROM_DISK ? "rp-from-disk" : "rp-live");

      root.addEventListener("input", ({ target }) => target.matches("select") || this.edited(target));
      root.addEventListener("click", ({ target }) => {
        const button = target.closest("button");
        if (button?.dataset.insert) this.insert(button.dataset.insert);
        else if (button) this[button.dataset.action]();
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

    restore({ text, unticked = [] }) {
      if (this.field) this.field.value = text ?? this.field.defaultValue;
      const chosen = text?.split(", ") ?? [];
      for (const tick of this.ticks)
        tick.checked = this.field ? !unticked.includes(tick.value) : chosen.includes(tick.value);
      this.grow();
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
        const reply = await rpChecker.ask({ ...this.request, ...this.state(), ...extra }, report);
        if (doing || !this.checking) this.say(this.notice ?? "");
        return reply;
      } catch (error) {
        this.say(`${error.message.replace(/\.$/, "")}. Your text is kept. Press Check to try again.`);
      }
    }

    edited() {
      this.grow();
      if (!rpWork.keep(this.key, this.state()))
        this.say((this.notice = "This browser does not let the page save your work."));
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

    async check() {
      if (FROM_DISK || this.checking) return;
      const [result, asked] = [this.part("result"), JSON.stringify(this.state())];
      clearTimeout(this.timer);
      this.checking = true;
      this.root.classList.add("rp-busy");
      const reply = await this.ask({}, "Checking…");
      this.checking = false;
      if (document.activeElement === this.part("stop")) this.part("check").focus();
      this.root.classList.remove("rp-busy");
      if (!reply) return;
      if (asked !== JSON.stringify(this.state())) return this.check();
      if (reply.status === "right") rpWork.keep(this.key, { solved: true });
      result.classList.remove("rp-stale");
      result.dataset.status = reply.status;
      await fill(result, reply.html);
    }

    stop() {
      rpChecker.stop();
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
      if (this.ticks.includes(target)) this.check();
    }

    reset() {
      this.restore({});
      this.edited();
      this.check();
    }
  }

  class Playground extends Box {
    constructor(root) {
      super(root);
      this.menu = root.querySelector("select");
      this.menu.addEventListener("change", () => this.menu.value && this.replace(this.menu.value));
      addEventListener("hashchange", () => this.openLink());
      this.listEarlier();
      this.openLink();
    }

    openLink() {
      const text = new URLSearchParams(location.hash.slice(1)).get("text");
      if (text === null) return;
      history.replaceState(null, "", location.pathname); // A reload must keep later edits.
      this.replace(text);
    }

    // Put another text in the box. What the reader had typed moves to the menu.
    replace(text) {
      const { earlier = [], typed } = rpWork.read(this.key);
      const own = typed && this.field.value.trim() ? [this.field.value] : [];
      this.restore({ text });
      this.part("result").classList.add("rp-stale");
      const kept = [...new Set([...own, ...earlier])].slice(0, EARLIER);
      rpWork.keep(this.key, { text, typed: false, earlier: kept });
      this.listEarlier();
      this.part("address").hidden = true;
      this.check();
    }

    listEarlier() {
      const { earlier = [] } = rpWork.read(this.key);
      const group = this.part("earlier");
      const label = (text) => text.trim().split("\n").pop().slice(0, 50);
      group.replaceChildren(...earlier.map((text) => new Option(label(text), text)));
      group.hidden = !earlier.length;
    }

    edited() {
      super.edited();
      rpWork.keep(this.key, { typed: true });
      this.menu.value = "";
      this.part("address").hidden = true;
    }

    // The text travels after the #, which a browser sends to no server.
    async share() {
      const [link, address] = [this.part("address"), new URL(location)];
      address.hash = new URLSearchParams({ text: this.field.value });
      if (address.href.length > LONGEST_LINK) return this.say("This text is too long for a link.");
      Object.assign(link, { value: address.href, hidden: false }).select();
      try {
        await navigator.clipboard.writeText(link.value);
        this.say("The link is copied.");
      } catch {
        this.say("Copy the link from here.");
      }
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
})();
