// Show the frame that a slider points at. The frames are drawn when the book is built.
function showFrame(input) {
  const slider = input.closest(".rp-slider");
  const frames = slider.querySelectorAll(".rp-frame");
  frames.forEach((frame, index) => (frame.hidden = index !== input.valueAsNumber));
  const value = frames[input.valueAsNumber].dataset.value;
  slider.querySelector("output").textContent = value;
  input.setAttribute("aria-valuetext", value);
}
document.addEventListener("input", ({ target }) => target.matches(".rp-slider input") && showFrame(target));
// After Back, the browser puts each thumb where it was, and sends no event for it.
addEventListener("pageshow", () =>
  setTimeout(() => document.querySelectorAll(".rp-slider input").forEach(showFrame)),
);

// The checker's folded proofs hold most of a page's formulas. Typeset each when it is opened.
document.addEventListener("DOMContentLoaded", () => {
  for (const proof of document.querySelectorAll(".rp-verdict details")) {
    const formulas = [...proof.querySelectorAll(".math")];
    formulas.forEach((formula) => formula.classList.remove("math"));
    const typeset = () => {
      formulas.forEach((formula) => formula.classList.add("math"));
      MathJax.startup.promise = MathJax.startup.promise.then(() => MathJax.typesetPromise([proof]));
    };
    proof.addEventListener("toggle", typeset, { once: true });
  }
});
