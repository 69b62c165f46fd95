// Shows /v1/status. All text goes in through text nodes, so nothing that a server says is markup.
"use strict";

const EVERY_MS = 1000;
const PATIENCE_MS = 3000;
const MARKS = { good: "✓", wary: "!", bad: "✗", idle: "–" };
const TONES = { admitted: "good", late: "wary", draining: "wary", out: "bad" };

const byId = (id) => document.getElementById(id);
const words = (reason) => reason.replaceAll("-", " ");
const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;
const clock = (time) => new Date(time).toLocaleTimeString([], { hourCycle: "h23" });

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function verdict(tag, tone, headline, detail) {
  return element(tag, tone, element("b", "", `${MARKS[tone]} ${headline}`), detail && element("small", "", detail));
}

// Only what differs is replaced, so that a selection survives while someone copies a command.
function fill(target, children) {
  children.forEach((child, at) => {
    const old = target.childNodes[at];
    if (!old) target.append(child);
    else if (old.isEqualNode(child)) return;
    else if (old.nodeType === Node.ELEMENT_NODE && old.cloneNode().isEqualNode(child.cloneNode())) fill(old, [...child.childNodes]);
    else old.replaceWith(child);
  });
  while (target.childNodes.length > children.length) target.lastChild.remove();
}

function banner(id, tone, headline, detail) {
  byId(id).className = `banner ${tone}`;
  fill(byId(id), [...verdict("p", tone, headline, detail).childNodes]);
}

function table(id, heads, rows) {
  const head = element("tr", "", ...heads.map((text) => element("th", "", text)));
  fill(byId(id), [element("thead", "", head), element("tbody", "", ...rows)]);
}

function age(since, now) {
  const seconds = Math.max(0, Math.floor((new Date(now) - new Date(since)) / 1000));
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  return seconds < 172800 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86400)} d`;
}

function checkCell(check) {
  if (!check) return element("td", "idle", "not its role");
  if (check.passed) return verdict("td", "good", "passes");
  return check.reason === "probing"
    ? verdict("td", "idle", "not known")
    : verdict("td", "bad", words(check.reason), check.detail);
}

// On a narrow screen the table has no head, and each cell shows its own label.
function labelled(cell, label) {
  cell.dataset.label = label;
  return cell;
}

// What fails every check alike, such as a stopped sidecar, is said once.
function checkCells(server, names) {
  const [first, ...others] = Object.values(server.checks);
  if (others.length && !first.passed && others.every((one) => one.reason === first.reason && one.detail === first.detail)) {
    const cell = labelled(checkCell(first), "Every check");
    cell.colSpan = names.length;
    return [cell];
  }
  return names.map((name) => labelled(checkCell(server.checks[name]), `Check: ${name}`));
}

function listenerCell(standing, server, now) {
  const explained = Object.values(server.checks).some((check) => check.detail === standing.detail);
  const why = standing.state === "admitted" || explained ? "" : standing.detail;
  const tone = standing.reason === "etcd-only" ? "idle" : TONES[standing.state];
  // A reason is named here unless a check's column shows it, so that each can be looked up.
  const named = standing.reason !== "ready" && !Object.values(server.checks).some((check) => check.reason === standing.reason);
  const cell = verdict("td", tone, named ? `${standing.state}: ${words(standing.reason)}` : standing.state, why);
  cell.firstChild.after(
    element("time", "", ` for ${age(standing.since, now)}`),
    element("small", "", count(standing.connections, "connection")));
  return cell;
}

function showServers(status) {
  const listeners = Object.keys(status.listeners);
  const checks = [...new Set(status.servers.map((server) => Object.keys(server.checks))
    .sort((one, other) => other.length - one.length).flat())];
  const rows = status.servers.map((server) => {
    const notes = [server.name === server.id ? "" : server.id, server.source === "configured" ? "" : server.source];
    const row = element(
      "tr", "",
      element("th", "", element("b", "", server.name), element("small", "", notes.filter(Boolean).join(", "))),
      ...listeners.map((name) => labelled(listenerCell(server.listeners[name], server, status.time), name)),
      ...checkCells(server, checks));
    row.dataset.server = server.id;
    return row;
  });
  table("servers", ["Server", ...listeners.map((name) => `Listener ${name}`), ...checks.map((name) => `Check: ${name}`)], rows);
}

function showPools(pools, now) {
  fill(byId("pools"), Object.entries(pools ?? {}).map(([name, pool]) => {
    const rows = pool.servers.map((server) => {
      const ready = server.reason === "ready";
      const state = verdict("td", TONES[server.state], ready ? server.state : `${server.state}: ${words(server.reason)}`, !ready && server.detail);
      state.firstChild.after(element("time", "", ` for ${age(server.since, now)}`));
      return element("tr", "",
        element("th", "", element("b", "", server.id), element("small", "", server.name === server.id ? "" : server.name)),
        labelled(state, "State"), labelled(element("td", "", String(server.connections)), "Connections"));
    });
    const head = element("tr", "", ...["Server", "State", "Connections"].map((text) => element("th", "", text)));
    const section = element("section", "",
      element("h2", "", `Pool ${name}`),
      element("p", "", `On ${pool.bind}: ${pool.admitted} admitted, ${pool.connections} of ${count(pool.limit, "connection")}.`),
      element("div", "scroll", element("table", "", element("thead", "", head), element("tbody", "", ...rows))));
    section.dataset.pool = name;
    return section;
  }));
}

// A server that runs only etcd is out for good, and nothing is wrong with it.
function showHelp(status) {
  const standings = [
    ...status.servers.flatMap((server) => Object.values(server.listeners)),
    ...Object.values(status.pools ?? {}).flatMap((pool) => pool.servers)];
  byId("help").hidden = standings.every((one) => ["ready", "etcd-only"].includes(one.reason));
}

function showMembers(home) {
  byId("etcd").hidden = !home;
  if (!home) return;
  const spare = home.spareFailures;
  const margin = spare < 0 ? "too few seen with quorum" : spare === 0 ? "no failure to spare" : `${spare} can fail`;
  fill(byId("cluster"), [new Text(`Cluster ${home.clusterId}: ${count(home.voters, "voter")}, ${margin}.`)]);
  table("members", ["Member", "Role", "Seen"], home.members.map((member) => element(
    "tr", "",
    element("th", "", element("b", "", member.name || "never started"), element("small", "", member.id)),
    labelled(element("td", "", member.id === home.leader ? "★ leader" : member.learner ? "learner" : "voter"), "Role"),
    labelled(member.server ? verdict("td", "good", "answers", member.server) : verdict("td", "bad", "silent", member.peerUrls.join(" ")), "Seen"))));
}

// One fault changes every listener at once; that is one entry.
function showChanges(changes) {
  const entries = [];
  for (const change of changes) {
    const twin = entries.slice(-8).find((one) => one.server === change.server && one.from === change.from
      && one.to === change.to && one.reason === change.reason && !one.listeners.includes(change.listener)
      && new Date(change.time) - new Date(one.time) < 1000);
    if (twin) twin.listeners.push(change.listener);
    else entries.push({ ...change, listeners: [change.listener] });
  }
  const items = entries.reverse().map((entry) => {
    const move = entry.from === entry.to ? `still ${entry.to}` : `${entry.from} → ${entry.to}`;
    const item = verdict("li", TONES[entry.to], move, entry.reason === "ready" ? "" : `${words(entry.reason)}: ${entry.detail}`);
    item.firstChild.after(` ${entry.server} on ${entry.listeners.join(", ")}`);
    item.prepend(element("time", "", clock(entry.time)));
    return item;
  });
  fill(byId("changes"), items.length ? items : [element("li", "idle", "None.")]);
}

function show(status) {
  const listeners = Object.entries(status.listeners);
  const admitted = listeners.map(([name, one]) => `${name}: ${one.admitted} admitted, ${count(one.connections, "connection")}`);
  const lastResort = listeners.filter(([, one]) => one.lastResort > 0).map(([name]) => name).join(", ");
  const state = lastResort ? `Last resort on ${lastResort}` : status.serving ? "Serving" : "Not serving";
  banner("serving", status.serving ? "good" : "bad", state, admitted.join(" · "));
  const join = status.joining;
  banner("joinable", join.possible ? "good" : status.serving ? "wary" : "bad",
    join.possible ? "A server can join" : "No server can join now", join.detail);
  fill(byId("warnings"), status.warnings.map((text) => element("li", "wary", element("b", "", "! "), text)));
  showServers(status);
  showPools(status.pools, status.time);
  showHelp(status);
  showMembers(status.home);
  showChanges(status.changes);
  fill(byId("about"), [new Text(`${status.cluster ? `${status.cluster} · ` : ""}${status.distribution} · version ${status.version} · updated ${clock(status.time)}`)]);
  document.title = status.serving ? "joingate" : `✗ ${state} · joingate`;
}

let heardAt = null;

async function refresh() {
  try {
    const reply = await fetch("v1/status", { signal: AbortSignal.timeout(PATIENCE_MS) });
    show(await reply.json());
    heardAt = new Date();
    byId("lost").hidden = true;
    byId("main").hidden = false;
    byId("main").className = "";
  } catch {
    banner("lost", "bad", "No answer from joingate",
      heardAt ? `What is shown is from ${clock(heardAt)}. Trying again every second.` : "Trying again every second.");
    byId("lost").hidden = false;
    byId("main").className = "stale";
    document.title = "✗ No answer · joingate";
  }
  setTimeout(refresh, EVERY_MS);
}

refresh();
