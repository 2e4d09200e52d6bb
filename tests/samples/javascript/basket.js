const VAT_RATE = 0.21;
const VOUCHER = /^[A-Z]{4}-\d{3}$/;

// Prices are held in cents
export function subtotal(lines) {
  return lines.reduce((sum, line) => {
    return sum + line.cents * line.quantity;
  }, 0);
}

const postage = (cents) => (cents >= 6000 ? 0 : 495);

export class Basket {
  constructor(lines) {
    this.lines = lines;
  }

  accepts(code) {
    return VOUCHER.test(code);
  }

  label() {
    const net = subtotal(this.lines);
    return `Total: ${(net * (1 + VAT_RATE) + postage(net)) / 100}`;
  }
}
