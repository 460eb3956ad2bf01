// Score and bound over time. Scores outgrow a double, so the coordinator sends logarithms to plot and texts to show.

const HEIGHT = 270;
const OPENING_SHARE = 0.02; // of the time shown
const LOOKS = {
  score: { colour: "--accent", width: 2.5 },
  bound: { colour: "--active", width: 2 },
  published: { colour: "--quiet", width: 1.5, dash: [6, 5] },
};

const token = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);
const raised = (power) => [...String(power)].map((digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit]).join("");

// To the digits that tell it from the next tick, which is `step` away.
function tickLabel(log, step) {
  const round = (value) => Number(value.toPrecision(Math.max(2, 1 - Math.floor(Math.log10(step)))));
  if (log < 6) return round(10 ** log).toLocaleString("en");
  const power = Math.floor(log + 1e-9);
  const leading = round(10 ** (log - power));
  return `${leading === 1 ? "" : `${leading}×`}10${raised(power)}`;
}

function timeLabel(seconds) {
  const [unit, size] = [["d", 86_400], ["h", 3600], ["min", 60]].find(([, size]) => seconds >= 2 * size) ?? ["s", 1];
  return `${Number((seconds / size).toFixed(2))} ${unit}`;
}

// The first poor games and loose bounds may run off the chart, since they would flatten the rest.
function scoreRange(plot) {
  const [times, ...columns] = plot.data;
  const [first, to] = plot.series[0].idxs; // of the points in view. The time scale itself is not yet set
  const [min, max] = [times[Math.max(0, first - 1)], times[to]];
  const from = Math.max(0, times.findLastIndex((time) => time <= min + OPENING_SHARE * (max - min)));
  const logs = columns
    .filter((_, column) => plot.series[column + 1].show)
    .flatMap((logs) => logs.slice(from, to + 1))
    .filter((log) => log !== null);
  if (!logs.length) return [0, 1];
  const [low, high] = [Math.min(...logs), Math.max(...logs)];
  const margin = high > low ? Math.max((high - low) * 0.08, 1e-5) : 0.02;
  return [Math.max(0, low - margin), high + margin];
}

let chart = null;
let data = null;

function options(width) {
  const axis = { labelSize: 18, labelFont: "12px system-ui", stroke: () => token("--quiet"), grid: { stroke: () => token("--line"), width: 1 }, ticks: { show: false } };
  const lines = data.series.map(({ name, shown }, column) => ({
    ...LOOKS[name],
    label: name,
    show: shown,
    stroke: () => token(LOOKS[name].colour),
    paths: uPlot.paths.stepped({ align: 1 }),
    points: { show: false },
    value: (_, __, ___, index) => data.series[column].texts.at(index ?? -1) ?? "none",
  }));
  return {
    width,
    height: HEIGHT,
    padding: [8, 16, 0, 0],
    legend: { markers: { stroke: (_, at) => `var(${lines[at - 1].colour})` } },
    scales: { x: { time: false, range: (plot, min, max) => [min === plot.data[0][0] ? 0 : min, max || 1] }, y: { range: scoreRange } },
    series: [{ label: "at", value: (_, seconds) => timeLabel(seconds ?? data.seconds.at(-1)) }, ...lines],
    axes: [
      {
        ...axis,
        label: "time",
        size: 30,
        space: 70,
        incrs: [0.01, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 43_200]
          .concat([1, 2, 5, 10, 20, 50, 100, 500].map((days) => days * 86_400)),
        values: (_, splits) => splits.map(timeLabel),
      },
      {
        ...axis,
        label: "score (logarithmic)",
        size: (_, labels) => 14 + 7 * Math.max(3, ...(labels ?? []).map((label) => label.length)),
        values: (_, logs, __, ___, step) => logs.map((log) => tickLabel(log, step)),
      },
    ],
  };
}

function draw() {
  const holder = document.getElementById("chart");
  if (!holder) return;
  const before = data;
  data = JSON.parse(document.getElementById("chart-data").dataset.chart);
  const columns = [data.seconds, ...data.series.map((series) => series.logs)];
  const names = (each) => each.series.map((series) => series.name).join();
  if (holder.contains(chart?.root ?? null) && names(before) === names(data)) {
    const zoomed = chart.scales.x.min > before.seconds[0] || chart.scales.x.max < before.seconds.at(-1);
    chart.setData(columns, !zoomed);
    if (zoomed) chart.redraw();
  } else {
    chart?.destroy();
    chart = new uPlot(options(holder.clientWidth), columns, holder);
  }
  if (chart.width !== holder.clientWidth) chart.setSize({ width: holder.clientWidth, height: HEIGHT });
}

document.addEventListener("refreshed", draw);
addEventListener("resize", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
draw();
