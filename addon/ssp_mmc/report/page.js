"use strict";
window.sspMmc = {
  show(html, chartHeight) {
    const report = document.getElementById("report");
    report.querySelectorAll("[data-figure]").forEach((box) => Plotly.purge(box));
    report.style.setProperty("--chart-height", `${chartHeight}px`);
    report.innerHTML = html;
    this.draw();
    // A chart that was drawn while folded away does not know its width.
    report.querySelectorAll("details").forEach((part) => (part.ontoggle = () => this.draw()));
  },

  draw() {
    const { color, fontFamily } = getComputedStyle(document.getElementById("report"));
    const axis = { gridcolor: "rgba(128,128,128,.2)", zeroline: false, automargin: true, fixedrange: true };
    for (const box of document.querySelectorAll("[data-figure]")) {
      const { data, layout } = JSON.parse(box.dataset.figure);
      const theme = {
        paper_bgcolor: "rgba(0,0,0,0)",
        plot_bgcolor: "rgba(0,0,0,0)",
        font: { color, family: fontFamily, size: 12 },
        margin: { l: 10, r: 10, t: 10, b: 10 },
        legend: { orientation: "h", y: 1, yanchor: "bottom", x: 0 },
        xaxis: { ...axis, ...layout.xaxis },
        yaxis: { ...axis, ...layout.yaxis },
      };
      Plotly.newPlot(box, data, { ...layout, ...theme }, { displayModeBar: false, responsive: true });
    }
  },
};
