const specs = JSON.parse(document.getElementById("specs").textContent);
const dark = matchMedia("(prefers-color-scheme: dark)");
const drawn = new Map();

async function draw(element) {
  const style = getComputedStyle(document.body);
  const [ink, line] = [style.color, style.getPropertyValue("--line")];
  const labels = { labelColor: ink, titleColor: ink };
  const config = {
    background: "transparent",
    axis: { ...labels, gridColor: line, domainColor: line, tickColor: line },
    legend: labels,
    title: { color: ink },
    text: { color: ink },
  };
  const spec = { ...specs[element.dataset.figure], width: "container", autosize: { type: "fit-x", contains: "padding" } };
  const tooltip = { theme: dark.matches ? "dark" : "light" };
  drawn.get(element)?.finalize();
  drawn.set(element, await vegaEmbed(element, spec, { actions: false, renderer: "svg", config, tooltip }));
}

const drawAll = () => document.querySelectorAll("[data-figure]").forEach(draw);
dark.addEventListener("change", drawAll);
drawAll();

document.getElementById("pair")?.addEventListener("change", (event) => {
  const element = document.getElementById("pair-figure");
  element.dataset.figure = event.target.value;
  draw(element);
});
