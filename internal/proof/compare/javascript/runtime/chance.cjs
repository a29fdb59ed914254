// Hashes, and random choices that depend on nothing but their seed.
'use strict';
const { createHash } = require('node:crypto');

/** @param {string} text */
const hash = (text) => createHash('sha1').update(text).digest('hex').slice(0, 16);

class Chance {
  /** @param {string} seed */
  constructor(seed) {
    this.state = parseInt(hash(seed).slice(0, 8), 16) || 1;
  }

  /** A number from 0 up to 1, by xorshift. */
  fraction() {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return (Math.imul(this.state, 0x9e3779b1) >>> 0) / 2 ** 32;
  }

  /** @param {number} count */
  below(count) {
    return Math.floor(this.fraction() * count);
  }

  /** @template T @param {T[]} list */
  pick(list) {
    return list[this.below(list.length)];
  }

  /** @template T @param {T[]} list */
  shuffled(list) {
    return list
      .map((item) => ({ item, rank: this.fraction() }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ item }) => item);
  }
}

module.exports = { Chance, hash };
