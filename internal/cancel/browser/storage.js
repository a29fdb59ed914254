// Reads and writes what a site keeps in the browser. An entry's key is the JSON of its place:
// ["local", key], ["session", key], ["schema", database] or ["record", database, store, key].
(() => {
  const maxRecords = 500;
  /** @type {Record<string, Storage>} */
  const areas = { local: localStorage, session: sessionStorage };

  /** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
  const result = request => new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

  async function read() {
    /** @type {Record<string, string>} */
    const entries = {};
    for (const [name, area] of Object.entries(areas)) {
      for (const [key, value] of Object.entries(area)) entries[JSON.stringify([name, key])] = value;
    }
    for (const { name = '' } of await indexedDB.databases()) {
      const database = await result(indexedDB.open(name));
      const stores = [];
      for (const storeName of database.objectStoreNames) {
        const store = database.transaction(storeName).objectStore(storeName);
        const indexes = [...store.indexNames].map(index => store.index(index))
          .map(({ name: indexName, keyPath, unique, multiEntry }) => ({ name: indexName, keyPath, unique, multiEntry }));
        stores.push({ name: storeName, keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexes });
        const [keys, values] = await Promise.all([result(store.getAllKeys(null, maxRecords)), result(store.getAll(null, maxRecords))]);
        keys.forEach((key, i) => { entries[JSON.stringify(['record', name, storeName, key])] = JSON.stringify(values[i] ?? null); });
      }
      entries[JSON.stringify(['schema', name])] = JSON.stringify({ version: database.version, stores });
      database.close();
    }
    return { origin: location.origin, entries };
  }

  /** @param {string} name @param {{version: number, stores: any[]}} schema */
  async function create(name, schema) {
    const request = indexedDB.open(name, schema.version);
    request.onupgradeneeded = () => {
      for (const wanted of schema.stores) {
        const store = request.result.createObjectStore(wanted.name, wanted);
        for (const index of wanted.indexes) store.createIndex(index.name, index.keyPath, index);
      }
    };
    (await result(request)).close();
  }

  /** @param {Record<string, string | null>} changes A null removes its entry. */
  async function write(changes) {
    const places = Object.entries(changes).map(([place, value]) => ({ place: JSON.parse(place), value }));
    for (const { place: [kind, name], value } of places) {
      if (kind === 'schema' && value !== null) await create(name, JSON.parse(value)).catch(() => {});
    }
    for (const { place: [kind, name, storeName, key], value } of places) {
      if (kind in areas && value === null) areas[kind].removeItem(name);
      if (kind in areas && value !== null) areas[kind].setItem(name, value);
      if (kind !== 'record') continue;
      const database = await result(indexedDB.open(name));
      if (database.objectStoreNames.contains(storeName)) {
        const store = database.transaction(storeName, 'readwrite').objectStore(storeName);
        if (value === null) await result(store.delete(key));
        else await result(store.put(JSON.parse(value), store.keyPath === null ? key : undefined));
      }
      database.close();
    }
  }

  return { read, write };
})()
