const figures = JSON.parse(document.getElementById("figures").textContent);
const labels = { labelFontSize: 12, titleFontSize: 12 };
const config = { axis: labels, legend: labels, text: { fontSize: 12 } };
const draw = (element, name) => vegaEmbed(element, figures[name], { actions: false, renderer: "svg", config });

for (const element of document.querySelectorAll("[data-figure]")) draw(element, element.dataset.figure);

document.getElementById("pair")?.addEventListener("change", (event) => draw("#pair-figure", event.target.value));

document.getElementById("outcome").addEventListener("change", (event) => {
  for (const row of document.querySelectorAll("#transcripts tbody tr")) {
    row.hidden = event.target.value !== "" && row.dataset.outcome !== event.target.value;
  }
});
