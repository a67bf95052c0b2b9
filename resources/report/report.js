"use strict";
const PAGE = 15;
const NOT_MEASURED = 255;

for (const figure of document.querySelectorAll("figure")) {
  figure.querySelector("a[download]").href = figure.querySelector("img").src;
}

// The layout is that of jointchip/report/gene_table.py.
async function unpack(text) {
  const binary = atob(text);
  const packed = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) packed[i] = binary.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const end = bytes.indexOf(10);
  const head = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  const genes = head.ids.length;
  const byte = (plane, line, gene) => bytes[end + 1 + (plane * head.lines.length + line) * genes + gene];
  const count = (line, gene) => [4, 3, 2, 1].reduce((sum, plane) => 256 * sum + byte(plane, line, gene), 0);
  const posterior = (line, gene) => (byte(0, line, gene) === NOT_MEASURED ? -1 : byte(0, line, gene));
  return { ...head, posterior, count };
}

function columnsOf(data) {
  const probability = (percent) => (percent < 0 ? "" : (percent / 100).toFixed(2));
  const columns = [{ title: "gene", key: (gene) => data.names[gene] }];
  if (data.lines.length > 1) {
    const key = (gene) => data.differential[gene];
    columns.push({ title: "P(differs)", key, text: (gene) => probability(key(gene)) });
  }
  const ofLine = (title, line) => ({
    title,
    key: (gene) => data.posterior(line, gene) * 2 ** 32 + data.count(line, gene),
    text: (gene) => `${probability(data.posterior(line, gene))} (${data.count(line, gene).toLocaleString("en")})`,
    shade: (gene) => `rgba(230, 159, 0, ${data.posterior(line, gene) / 220})`,
  });
  return columns.concat(data.lines.map(ofLine), { title: "id", key: (gene) => data.ids[gene] });
}

async function setUp(box) {
  const data = await unpack(box.querySelector("script").textContent);
  const columns = columnsOf(data);
  const search = box.querySelector("input");
  const searched = data.ids.map((id, gene) => `${data.names[gene]}\t${id}`.toLowerCase());
  let order = data.ids.map((_, gene) => gene);
  let found = order;
  let first = 0;

  function show() {
    const body = box.querySelector("tbody");
    body.replaceChildren();
    for (const gene of found.slice(first, first + PAGE)) {
      const row = body.insertRow();
      for (const column of columns) {
        const cell = row.insertCell();
        cell.textContent = (column.text ?? column.key)(gene);
        if (column.shade) cell.style.background = column.shade(gene);
      }
    }
    const range = `${first + 1}–${Math.min(first + PAGE, found.length)} of ${found.length.toLocaleString("en")}`;
    box.querySelector("output").value = found.length ? range : "No gene matches.";
  }

  function filter() {
    const wanted = search.value.trim().toLowerCase();
    const matches = order.filter((gene) => searched[gene].includes(wanted));
    const isExact = (gene) => searched[gene].startsWith(`${wanted}\t`);
    found = matches.filter(isExact).concat(matches.filter((gene) => !isExact(gene)));
    first = 0;
    show();
  }

  const headings = box.querySelector("thead").insertRow();
  for (const column of columns) {
    const heading = headings.appendChild(document.createElement("th"));
    heading.appendChild(document.createElement("button")).textContent = column.title;
    heading.onclick = () => {
      const rising = heading.ariaSort ? heading.ariaSort === "descending" : !column.text;
      for (const other of headings.cells) other.ariaSort = null;
      heading.ariaSort = rising ? "ascending" : "descending";
      const keys = data.ids.map((_, gene) => column.key(gene));
      order = keys.map((_, gene) => gene);
      order.sort((a, b) => (rising ? 1 : -1) * ((keys[a] > keys[b]) - (keys[a] < keys[b])));
      filter();
    };
  }
  for (const button of box.querySelectorAll("[data-step]")) {
    button.onclick = () => {
      const next = first + PAGE * button.dataset.step;
      if (next >= 0 && next < found.length) first = next;
      show();
    };
  }
  search.oninput = filter;
  filter();
}

document.querySelectorAll(".genes").forEach(setUp);
