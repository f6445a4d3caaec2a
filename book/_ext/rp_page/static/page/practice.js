// The Practice page, and the form that sets an exercise. practice.py writes their markup.
// A link's text only ever goes to Python. The HTML that comes back is Python's.
(() => {
  const { Box, fill, offer, FROM_DISK } = rpBoxes;
  const FIELDS = ["given", "start", "goal"];

  // Return Python's reply for an exercise: its question, its opening text and its solution.
  async function open(set, root) {
    const say = (text) => (root.querySelector(".rp-message").textContent = text);
    try {
      const reply = await rpChecker.ask({ set, open: true }, (loading) => say(loading ? "Loading the checker…" : "Working…"));
      say("");
      await fill(root.querySelector(".rp-question"), reply.html);
      return reply;
    } catch (error) {
      say(`${error.message.replace(/\.$/, "")}. Please try again.`);
    }
  }

  // The record has the `current` exercise, how many of each topic are `done`, and for each rule
  // that was `missed`, the topic in which that happened.
  class Practice {
    constructor(root) {
      this.root = root;
      this.head = root.querySelector(".rp-head");
      [this.topic, this.level] = this.head.querySelectorAll("select");
      this.solution = root.querySelector(".rp-worked-out");
      this.head.classList.toggle("rp-live", !FROM_DISK);
      if (FROM_DISK) return;
      this.head.querySelector("button").addEventListener("click", () => this.draw());
      this.solution.addEventListener("toggle", () => this.solution.open && rpWork.keep(this.key, { helped: true }));
      addEventListener("hashchange", () => this.follow());
      const { current } = this.record();
      if (current) [this.topic.value, this.level.value] = [current.topic, current.level];
      if (!this.follow() && current) this.show(current);
      this.report();
    }

    record() {
      return { done: {}, missed: {}, ...rpWork.read("practice") };
    }

    topics() {
      return [...this.topic.options].map((option) => option.value).filter(Boolean);
    }

    // Open what the address names: a topic, or an exercise that someone has set.
    follow() {
      const [name, link] = [location.hash.slice(1), new URLSearchParams(location.hash.slice(1))];
      if (link.has("start")) this.show(Object.fromEntries(FIELDS.map((field) => [field, link.get(field) ?? ""])));
      else if (this.topics().includes(name)) {
        this.topic.value = name;
        this.draw();
      } else return false;
      this.root.scrollIntoView({ block: "center" });
      return true;
    }

    draw() {
      const [topics, chosen] = [this.topics(), this.topic.value];
      const due = Object.entries(this.record().missed).find(([, topic]) => !chosen || topic === chosen);
      const topic = due?.[1] ?? (chosen || topics[Math.floor(Math.random() * topics.length)]);
      const current = { topic, level: Number(this.level.value), seed: Math.floor(Math.random() * 1e6), rule: due?.[0] ?? "" };
      rpWork.keep("practice", { current });
      history.replaceState(null, "", location.pathname);
      this.show(current);
    }

    async show(set) {
      const slot = this.root.querySelector(".rp-slot");
      this.set = set;
      slot.replaceChildren();
      Object.assign(this.solution, { hidden: true, open: false });
      const reply = await open(set, this.head);
      if (set !== this.set || !reply?.opening) return;
      this.key = `practice ${JSON.stringify(set)}`;
      slot.append(this.root.querySelector("template").content.cloneNode(true));
      const root = slot.firstElementChild;
      Object.assign(root.dataset, { key: this.key, request: JSON.stringify({ set }) });
      root.querySelector("textarea").defaultValue = reply.opening;
      new Box(root).explain = (answer) => this.note(answer, reply.rules);
      if (reply.rules.includes(set.rule)) this.head.querySelector(".rp-message").textContent = `This one brings back a rule: ${set.rule}.`;
      this.solution.hidden = !reply.rules.length;
      await fill(this.solution.lastElementChild, reply.solution);
    }

    // A rule is off the list once an exercise that needs it is solved with no slip and no solution.
    note({ status, missed }, rules) {
      const [record, own, { topic }] = [this.record(), rpWork.read(this.key), this.set];
      if (!topic) return;
      if (missed) {
        record.missed[missed] = topic;
        rpWork.keep(this.key, { helped: true });
      } else if (status === "right" && !own.counted) {
        record.done[topic] = (record.done[topic] ?? 0) + 1;
        if (!own.helped) for (const rule of [...rules, this.set.rule]) delete record.missed[rule];
        rpWork.keep(this.key, { counted: true });
      }
      rpWork.keep("practice", record);
      this.report();
    }

    report() {
      const { done, missed } = this.record();
      const solved = Object.entries(done).map(([topic, count]) => `${topic} ${count}`);
      const rules = Object.keys(missed);
      this.root.querySelector(".rp-record").textContent =
        (solved.length ? `You have solved: ${solved.join(", ")}. ` : "") + (rules.length ? `To practise again: ${rules.join("; ")}.` : "");
    }
  }

  function setter(root) {
    const fields = [...root.querySelectorAll("textarea")];
    const [address, message] = [root.querySelector(".rp-address"), root.querySelector(".rp-message")];
    const typed = () => Object.fromEntries(fields.map((field) => [field.name, field.value]));
    const restore = () => fields.forEach((field) => (field.value = rpWork.read("setter")[field.name] ?? field.value));
    restore();
    rpWork.watch("setter", () => {
      restore();
      address.hidden = true;
    });
    root.classList.toggle("rp-live", !FROM_DISK);
    root.addEventListener("input", ({ target }) => {
      rpWork.keep("setter", { [target.name]: target.value });
      address.hidden = true;
    });
    root.querySelector("button").addEventListener("click", async () => {
      const set = typed();
      const reply = await open(set, root);
      if (!reply?.opening) return;
      const unaided = reply.rules.length ? "" : " The tutor has no steps for it, so it may have no hints.";
      message.textContent = (await offer(address, "practice.html", set)) + unaided;
    });
  }

  document.addEventListener("DOMContentLoaded", () => {
    for (const root of document.querySelectorAll("[data-kind=practice]")) new Practice(root);
    document.querySelectorAll("[data-kind=setter]").forEach(setter);
  });
})();
