// The server draws every page. This fetches them, and gives them keys.
const token = new URLSearchParams(location.search).get("token");
const drafts = new Map(); // By answer, what has been typed and not saved.
const find = (selector) => document.querySelector(selector);
const FIELDS = ["mark", "comment"];
let busy = false;

function place() {
  const form = find("#entry");
  return form ? { question: form.question.value, student: form.student.value } : { question: "" };
}

function address(where) {
  return `/?${new URLSearchParams({ token, ...where })}`;
}

function arrive() {
  history.replaceState(null, "", address(place()));
  const form = find("#entry");
  if (!form) return;
  for (const [name, text] of drafts.get(address(place())) ?? []) form[name].value = text;
  form.mark.focus({ preventScroll: true });
  form.mark.select();
}

function keepDraft() {
  const form = find("#entry");
  const changed = FIELDS.filter((name) => form && form[name].value !== form[name].defaultValue);
  if (changed.length) drafts.set(address(place()), changed.map((name) => [name, form[name].value]));
  else drafts.delete(address(place()));
}

async function load(where, options) {
  if (busy) return;
  busy = true;
  keepDraft();
  try {
    const response = await fetch(address(where), options);
    const text = await response.text();
    if (!response.headers.get("Content-Type").startsWith("text/html")) {
      find("#error").textContent = `${options ? "Not saved. " : ""}${text}`;
      return;
    }
    if (options && response.ok) drafts.delete(address(place()));
    const unfolded = find("#question")?.open;
    document.body = new DOMParser().parseFromString(text, "text/html").body;
    find("#question")?.toggleAttribute("open", Boolean(unfolded));
    scrollTo(0, 0);
    arrive();
  } catch {
    find("#error").textContent = "The review has stopped, and this entry may not be saved. Run `rp-teach course review` again.";
  } finally {
    busy = false;
  }
}

function save(together) {
  const body = new URLSearchParams(new FormData(find("#entry")));
  if (together) for (const version of body.getAll("like")) body.append("version", version);
  load({}, { method: "POST", body });
}

function step(list, key) {
  const here = find(`${list} [aria-current="true"]`);
  (key === "ArrowDown" ? here?.nextElementSibling : here?.previousElementSibling)?.click();
}

addEventListener("click", ({ target }) => {
  const data = target.closest("button")?.dataset ?? {};
  if ("question" in data) load({ ...data });
  if ("comment" in data) {
    const box = find("#entry").comment;
    box.value = `${box.value}\n${data.comment}`.trim();
    if (document.activeElement.matches("button")) box.focus();
  }
});

addEventListener("submit", (event) => {
  event.preventDefault();
  save(event.submitter?.id === "together");
});

addEventListener("keydown", (event) => {
  const { key, target } = event;
  const inComment = target.name === "comment";
  const digit = /^Digit([1-9])$/.exec(event.code)?.[1];
  if (event.isComposing || key === "F5") return;
  if (busy) {
    // What is typed now was meant for an answer that is not yet shown.
  } else if (key === "Enter" && (target.name === "mark" || target.name === "like" || (inComment && !event.shiftKey))) {
    if (!event.repeat) save(event.ctrlKey || event.metaKey);
  } else if (event.altKey && digit && (key === digit || !inComment)) {
    // Some keyboards type brackets with Alt and a digit, which a comment needs.
    document.querySelectorAll("[data-comment]")[digit - 1]?.click();
  } else if ((key === "ArrowDown" || key === "ArrowUp") && !inComment) {
    step(event.shiftKey ? "#questions" : "#answers", key);
  } else if (key === "?" && !inComment) {
    find("#question")?.toggleAttribute("open");
  } else {
    return;
  }
  event.preventDefault();
});

addEventListener("beforeunload", (event) => {
  keepDraft();
  if (drafts.size) event.preventDefault();
});

arrive();
