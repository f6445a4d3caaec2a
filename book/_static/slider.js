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
