const odds = JSON.parse(document.getElementById("odds").textContent);
const [attacker, weapon, target, part] = document.querySelectorAll("#picker select");

// Each choice is a pair: what the list shows, and what it stands for.
function offer(select, choices) {
  const place = select === part ? part.selectedIndex : 0;
  select.replaceChildren(...choices.map(([name]) => new Option(name)));
  select.selectedIndex = Math.max(0, Math.min(place, choices.length - 1));
}
const attacks = () => odds.attackers[attacker.selectedIndex][1];
const guards = () => odds.targets[target.selectedIndex][1];

function show() {
  const row = odds.grid[attacks()[weapon.selectedIndex][1]];
  const figures = odds.results[row[guards()[part.selectedIndex][1]]];
  document.querySelectorAll("#result dd").forEach((cell, n) => (cell.textContent = figures[n]));
}

offer(attacker, odds.attackers);
offer(target, odds.targets);
target.selectedIndex = odds.first_foe;
offer(weapon, attacks());
offer(part, guards());
attacker.addEventListener("change", () => offer(weapon, attacks()));
target.addEventListener("change", () => offer(part, guards()));
document.getElementById("picker").addEventListener("change", show);
show();
