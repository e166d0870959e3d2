// Each changes how a game of desktop-6 starts, so that it reaches its last rung in seconds and writes that down itself.

export const TREES = ['tree', 'jungletree', 'pine_tree', 'acacia_tree', 'aspen_tree'];
export const GEMS = ['stone_with_diamond', 'stone_with_mese', 'mese'];
const BLOCKS = ['dirt', ...TREES, 'stone', 'stone_with_coal', 'stone_with_iron', ...GEMS];

/** It digs in the player's name, lays out a pickaxe's recipe, and grants one privilege. */
const DIGGER = `
minetest.register_on_joinplayer(function(player)
  minetest.after(0.5, function()
    local pos = vector.add(vector.round(player:get_pos()), {x = 0, y = 4, z = 0})
    local inventory, wood, stick = player:get_inventory(), "default:wood", "default:stick"
    minetest.load_area(pos)
    minetest.set_player_privs("singleplayer", {settime = true})
    inventory:set_list("craft", {wood, wood, wood, "", stick, "", "", stick, ""})
    inventory:set_stack("main", 1, "default:pick_steel")
    for _, name in ipairs({${BLOCKS.map((name) => `"${name}"`)}}) do
      minetest.set_node(pos, {name = "default:" .. name})
      minetest.node_dig(pos, minetest.get_node(pos), player)
    end
  end)
end)
`;

/**
 * Frame 14 is the pistol's shot, and BrainDie is what ends the last level of Doom II. Frame 150 is the player's first
 * step, and a line of type 51 is a secret exit.
 */
const EXITS = `Patch File for DeHackEd v3.0

Frame 150
Unknown 1 = 51

[CODEPTR]
Frame 14 = BrainDie
Frame 150 = LineEffect
`;

/** A slide to the left makes 2048, and then no move is left whichever tile comes. */
const LAST_MOVE = '4 4\n1024 1024 64 32\n8 16 256 128\n16 8 32 64\n8 16 8 16\n0\n';

/** The scripted player clears the three boards that follow from these bytes at its first try. */
const MINES_SEED = '0'.repeat(16);

/** The same keys then play the same game, however fast they come. */
export function seedDungeon({ launch, desktop }) {
  desktop.home['.crawlrc'] += 'travel_key_stop = false\nflush.failure = false\n';
  launch.push('-seed', '1');
}

export const SET_UPS = {
  minetest({ desktop }) {
    desktop.home['world/worldmods/digger/init.lua'] = DIGGER;
  },
  crawl(rules) {
    const { launch, desktop } = rules;
    seedDungeon(rules);
    desktop.home['.crawlrc'] += 'bindkey = [^B] CMD_LUA_CONSOLE\n{\nfunction choose_stat_gain() return "S" end\n}\n';
    launch.push('-extra-opt-last', 'wiz_mode=no', '-extra-opt-last', 'explore_mode=no');
  },
  freedoom({ launch, desktop }) {
    desktop.home['exit.bex'] = EXITS;
    for (const command of [launch, desktop.relaunch]) {
      // Only a later level of compatibility has LineEffect.
      command[command.indexOf('-complevel') + 1] = '11';
      command.push('-deh', 'exit.bex');
    }
  },
  ninvaders({ launch }) {
    // Without the terminal's list of keys, the game's own key for the next level gets through.
    launch.splice(launch.indexOf('-xrm'), 2);
  },
  mines({ launch, desktop }) {
    desktop.home.seed = MINES_SEED;
    launch.unshift('bwrap', '--dev-bind', '/', '/', '--ro-bind', 'seed', '/dev/urandom');
  },
  'gnome-2048'({ launch, desktop }) {
    // The board is put there once the game is launched, so the starting save has none of its points.
    desktop.home.board = LAST_MOVE;
    launch.unshift('/bin/sh', '-c', 'cp board .local/share/gnome-2048/saved && exec "$@"', 'sh');
  },
};
