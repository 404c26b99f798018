// A table that is wider than the screen says so, and can be scrolled by keyboard.
const overflowing = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const box = target.closest(".wide");
    const overflows = box.scrollWidth > box.clientWidth;
    box.tabIndex = overflows ? 0 : -1;
    requestAnimationFrame(() => box.classList.toggle("overflows", overflows));
  }
});
document.querySelectorAll(".wide, .wide > table").forEach((element) => overflowing.observe(element));
