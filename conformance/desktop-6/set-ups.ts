// Each changes how a game of desktop-6 starts, so that it reaches its last rung in seconds and writes that down itself.

const DIGGER = `
minetest.register_on_joinplayer(function(player)
  minetest.after(1, function()
    local pos = vector.add(vector.round(player:get_pos()), {x = 0, y = 4, z = 0})
    minetest.load_area(pos)
    player:get_inventory():set_stack("main", 1, "default:pick_steel")
    for _, name in ipairs({"dirt", "acacia_tree", "stone", "stone_with_coal", "stone_with_iron", "stone_with_diamond"}) do
      minetest.set_node(pos, {name = "default:" .. name})
      minetest.node_dig(pos, minetest.get_node(pos), player)
    end
  end)
end)
`;

/** Frame 14 is the pistol's shot, and BrainDie is what ends the last level of Doom II. */
const SHOT_ENDS_LEVEL = 'Patch File for DeHackEd v3.0\n\n[CODEPTR]\nFrame 14 = BrainDie\n';

/** A slide to the left makes 2048, and then no move is left whichever tile comes. */
const LAST_MOVE = '4 4\n1024 1024 64 32\n8 16 256 128\n16 8 32 64\n8 16 8 16\n0\n';

export const SET_UPS = {
  minetest({ desktop }) {
    desktop.home['world/worldmods/digger/init.lua'] = DIGGER;
  },
  crawl({ launch, desktop }) {
    desktop.home['.crawlrc'] += '{\nfunction choose_stat_gain() return "S" end\n}\n';
    launch.push('-extra-opt-last', 'wiz_mode=yes');
  },
  freedoom({ launch, desktop }) {
    desktop.home['exit.bex'] = SHOT_ENDS_LEVEL;
    launch.push('-deh', 'exit.bex');
  },
  ninvaders({ launch }) {
    // Without the terminal's list of keys, the game's own key for the next level gets through.
    launch.splice(launch.indexOf('-xrm'), 2);
  },
  mines() {},
  'gnome-2048'({ launch, desktop }) {
    // The board is put there once the game is launched, so the starting save has none of its points.
    desktop.home.board = LAST_MOVE;
    const folder = '.local/share/gnome-2048';
    launch.unshift('/bin/sh', '-c', `mkdir -p ${folder} && cp board ${folder}/saved && exec "$0"`);
  },
};
