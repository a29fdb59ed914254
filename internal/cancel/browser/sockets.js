// Runs in every page, frame and worker before the site's own scripts. The browser cannot pause a
// socket as it does a request, so here each opening and each message waits for pawl's verdict.
(() => {
  /** @type {any} */
  const scope = globalThis;
  if (scope.pawlDeliver) return;

  /** @type {Map<number, (send: boolean) => boolean>} */
  const waiting = new Map();
  let last = 0;
  /** @type {(id: number, send: boolean) => boolean} */
  const deliver = (id, send) => {
    const go = waiting.get(id);
    waiting.delete(id);
    return go ? go(send) : false;
  };
  Object.defineProperty(scope, 'pawlDeliver', { value: deliver });

  /** @type {(event: object, go: (send: boolean) => boolean) => void} */
  const ask = (event, go) => {
    waiting.set(++last, go);
    scope.pawlAsk(JSON.stringify({ ...event, id: last }));
  };

  let heard = 0;
  const hear = () => {
    if (Date.now() - heard > 100) scope.pawlAsk('{"kind": "heard"}');
    heard = Date.now();
  };

  /** @type {(url: string, data: any, send: (data: any) => boolean, done?: () => void) => void} */
  const askToSend = (url, data, send, done) => {
    let body;
    if (data instanceof Blob) {
      body = { text: '\0' + Math.random() }; // It cannot be read at once, so it is like no other message.
    } else if (ArrayBuffer.isView(data) || data instanceof ArrayBuffer) {
      // The caller may reuse its buffer.
      data = (ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array(data)).slice();
      body = { bytes: btoa(Array.from(data, byte => String.fromCharCode(byte)).join('')) };
    } else {
      body = { text: data = String(data) };
    }
    heard = 0;
    ask({ kind: 'message', url, ...body }, allowed => {
      const sent = allowed && send(data);
      done?.();
      return sent;
    });
  };

  const Native = scope.WebSocket;
  const states = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 };
  class WebSocket extends EventTarget {
    /** @type {any} */
    #real;
    #state = states.CONNECTING;
    #binaryType = 'blob';
    #unsent = 0;
    /** @type {any[] | undefined} */
    #closing;

    /** @param {string | URL} url @param {string | string[]} [protocols] */
    constructor(url, protocols) {
      super();
      this.url = new URL(url, scope.document?.baseURI ?? scope.location.href).href.replace(/^http/, 'ws');
      for (const type of ['open', 'message', 'error', 'close']) {
        this.addEventListener(type, event => /** @type {any} */ (this)['on' + type]?.(event));
      }
      ask({ kind: 'open', url: this.url }, allowed => this.#connect(allowed, protocols));
    }

    /** @param {boolean} allowed @param {string | string[]} [protocols] */
    #connect(allowed, protocols) {
      if (!allowed || this.#closing) {
        this.#state = states.CLOSED;
        this.dispatchEvent(new Event('error'));
        this.dispatchEvent(new CloseEvent('close', { code: 1006 }));
        return false;
      }
      this.#real = Object.assign(new Native(this.url, protocols), { binaryType: this.#binaryType });
      for (const type of ['open', 'message', 'error', 'close']) {
        this.#real.addEventListener(type, (/** @type {any} */ event) => {
          hear();
          this.dispatchEvent(new event.constructor(type, event));
        });
      }
      return true;
    }

    get readyState() { return Math.max(this.#real?.readyState ?? this.#state, this.#closing ? states.CLOSING : 0); }
    get protocol() { return this.#real?.protocol ?? ''; }
    get extensions() { return this.#real?.extensions ?? ''; }
    get bufferedAmount() { return this.#real?.bufferedAmount ?? 0; }
    get binaryType() { return this.#binaryType; }
    set binaryType(type) {
      this.#binaryType = type;
      if (this.#real) this.#real.binaryType = type;
    }

    /** @param {any} data */
    send(data) {
      if (this.readyState === states.CONNECTING) throw new DOMException('Still in CONNECTING state.', 'InvalidStateError');
      if (this.readyState !== states.OPEN) return;
      this.#unsent++;
      askToSend(this.url, data, copy => this.#real.readyState === states.OPEN && (this.#real.send(copy), true), () => {
        if (--this.#unsent === 0 && this.#closing) this.#real.close(...this.#closing);
      });
    }

    /** @param {any[]} reason */
    close(...reason) {
      this.#closing = reason;
      if (this.#unsent === 0) this.#real?.close(...reason);
    }
  }
  Object.assign(WebSocket, states);
  Object.assign(WebSocket.prototype, states, { onopen: null, onmessage: null, onerror: null, onclose: null });
  scope.WebSocket = WebSocket;

  const channel = scope.RTCDataChannel?.prototype;
  if (channel) {
    const send = channel.send;
    channel.send = function (/** @type {any} */ data) {
      askToSend(scope.location.origin + '/', data, copy => this.readyState === 'open' && (send.call(this, copy), true));
    };
  }
  // Sites fall back to a WebSocket where these are missing.
  delete scope.WebSocketStream;
  delete scope.WebTransport;
})();
