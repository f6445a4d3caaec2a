// Show the frame that a slider points at. The frames are drawn when the book is built.
document.addEventListener("input", ({ target }) => {
  const slider = target.closest(".rp-slider");
  if (!slider) return;
  const frames = slider.querySelectorAll("img");
  frames.forEach((frame, index) => (frame.hidden = index !== target.valueAsNumber));
  const value = frames[target.valueAsNumber].dataset.value;
  slider.querySelector("output").textContent = value;
  target.setAttribute("aria-valuetext", value);
});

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
