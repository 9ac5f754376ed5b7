// Draws a group as nested tiles. Only tiles that can be seen are laid out, so the work is bounded by the canvas's size.

const SMALLEST_AREA = 24, TITLE_HEIGHT = 17, MARGIN = 2, DEEPEST = 3;

// Squarified layout: tiles join a strip along the shorter side for as long as that makes them squarer.
// Gives the area that is left for the items that are too small, and their number.
function divide(items, total, { x, y, width, height }, place) {
  const scale = width * height / total;
  let start = 0;
  while (start < items.length && items[start].own * scale >= SMALLEST_AREA) {
    const side = Math.min(width, height);
    let end = start, area = 0;
    for (let best = Infinity; end < items.length && items[end].own > 0; end++) {
      const thickness = (area + items[end].own * scale) / side, square = thickness * thickness;
      const worst = Math.max(items[start].own * scale / square, square / (items[end].own * scale));
      if (worst > best)
        break;
      best = worst;
      area += items[end].own * scale;
    }
    const thickness = area / side, isUpright = width >= height;
    for (let along = 0; start < end; start++) {
      const length = items[start].own * scale / thickness;
      place(items[start], isUpright ? { x, y: y + along, width: thickness, height: length }
                                    : { x: x + along, y, width: length, height: thickness });
      along += length;
    }
    [x, y, width, height] = isUpright ? [x + thickness, y, width - thickness, height]
                                      : [x, y + thickness, width, height - thickness];
  }
  return { x, y, width, height, count: items.length - start };
}

function layOut(group, area, depth = 0, tiles = []) {
  const rest = divide(childrenOf(group), group.own, area, (item, { x, y, width, height }) => {
    tiles.push({ item, depth, x, y, width, height });
    if (item.children && depth < DEEPEST && width > 2 * TITLE_HEIGHT && height > 2 * TITLE_HEIGHT)
      layOut(item, { x: x + MARGIN, y: y + TITLE_HEIGHT, width: width - 2 * MARGIN, height: height - TITLE_HEIGHT - MARGIN },
        depth + 1, tiles);
  });
  if (rest.width > 3 * TITLE_HEIGHT && rest.height > TITLE_HEIGHT)
    tiles.push({ ...rest, item: group, depth, label: `${rest.count.toLocaleString("en-US")} smaller` });
  return tiles;
}

function drawTile(pen, { item, depth, label, x, y, width, height }) {
  pen.fillStyle = `hsl(${item.hue} 48% ${item.children ? 64 + 8 * depth : 92}%)`;
  pen.fillRect(x, y, width, height);
  pen.strokeStyle = `hsl(${item.hue} 30% 45%)`;
  pen.strokeRect(x, y, width, height);
  if (width < 2 * TITLE_HEIGHT || height < TITLE_HEIGHT - 2)
    return;
  pen.save();
  pen.beginPath();
  pen.rect(x, y, width - MARGIN, height);
  pen.clip();
  pen.fillStyle = "#121820";
  pen.fillText((label ?? shortName(item)).slice(0, width / 4), x + 4, y + 12);
  pen.restore();
}

class Treemap {
  constructor(canvas) {
    this.canvas = canvas;
    this.picture = document.createElement("canvas"); // the tiles, without the outline of the chosen one
    this.tiles = [];
  }

  show(group) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    this.canvas.width = this.picture.width = Math.max(1, width * devicePixelRatio);
    this.canvas.height = this.picture.height = Math.max(1, height * devicePixelRatio);
    const pen = this.picture.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.fillStyle = "#c9ced6";
    pen.fillRect(0, 0, width, height);
    pen.font = "12px system-ui, sans-serif";
    pen.lineWidth = 0.5;
    this.tiles = layOut(group, { x: 0, y: 0, width, height });
    for (const tile of this.tiles)
      drawTile(pen, tile);
  }

  // Outlines the item, or else the innermost group around it that has a tile.
  outline(item) {
    const pen = this.canvas.getContext("2d");
    pen.resetTransform();
    pen.drawImage(this.picture, 0, 0);
    let tile;
    for (; item && !tile; item = item.parent)
      tile = this.tiles.find((other) => other.item === item);
    if (!tile)
      return;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.lineWidth = 3;
    pen.strokeStyle = "#b3261e";
    pen.strokeRect(tile.x + 1, tile.y + 1, tile.width - 2, tile.height - 2);
  }

  itemAt({ offsetX, offsetY }) {
    return this.tiles.findLast(({ x, y, width, height }) =>
      offsetX >= x && offsetX < x + width && offsetY >= y && offsetY < y + height)?.item;
  }
}
