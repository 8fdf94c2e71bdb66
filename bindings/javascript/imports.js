// Emscripten links this into the module. It passes the calls of src/base/os/wasm.h, and the C
// library's reads and writes, to `Module.host`, which src/command.js describes.
/* global mergeInto, LibraryManager, Module, HEAPU8, HEAP32, HEAPF64, UTF8ToString, stringToUTF8,
   lengthBytesUTF8, _malloc, ERRNO_CODES, errnoOf, giveString, transfer */

const helpers = {
  $errnoOf__deps: ["$ERRNO_CODES"],
  $errnoOf: function (work) {
    try {
      work(Module.host);
      return 0;
    } catch (error) {
      if (typeof error.code !== "string") throw error;
      return ERRNO_CODES[error.code] || ERRNO_CODES.EIO;
    }
  },

  $giveString__deps: ["malloc"],
  $giveString: function (text, out) {
    const size = lengthBytesUTF8(text) + 1;
    const copy = _malloc(size);
    if (!copy) throw Object.assign(new Error("out of memory"), { code: "ENOMEM" });
    stringToUTF8(text, copy, size);
    HEAP32[out >> 2] = copy;
  },

  // Stops after a short read or write, as readv() and writev() do.
  $transfer: function (vectors, count, out, move) {
    let total = 0;
    for (let i = 0, isFull = true; isFull && i < count; i++) {
      const start = HEAP32[(vectors >> 2) + 2 * i];
      const size = HEAP32[(vectors >> 2) + 2 * i + 1];
      const moved = size && move(HEAPU8.subarray(start, start + size));
      total += moved;
      isFull = moved === size;
    }
    HEAP32[out >> 2] = total;
  },
};

const calls = {
  kiln_host_stat: function (path, descriptor, out) {
    return errnoOf((host) => {
      const status = host.stat(path ? UTF8ToString(path) : descriptor);
      HEAPF64.set([status.size, status.modified], out >> 3);
      HEAPU8.set([status.kind === "file", status.kind === "folder"], out + 16);
    });
  },
  kiln_host_is_terminal: function (descriptor) {
    return Module.host.isTerminal(descriptor);
  },
  kiln_host_real_path: function (path, out) {
    return errnoOf((host) => giveString(host.realPath(UTF8ToString(path)), out));
  },
  kiln_host_list: function (folder, out) {
    return errnoOf((host) => giveString([...host.list(UTF8ToString(folder)).sort(), ""].join("/"), out));
  },
  kiln_host_open: function (path, out) {
    return errnoOf((host) => (HEAP32[out >> 2] = host.open(UTF8ToString(path))));
  },
  kiln_host_create: function (path, out) {
    return errnoOf((host) => (HEAP32[out >> 2] = host.create(UTF8ToString(path))));
  },
  kiln_host_commit: function (path) {
    return errnoOf((host) => host.commit(UTF8ToString(path)));
  },
  kiln_host_release: function (path) {
    return errnoOf((host) => host.release(UTF8ToString(path)));
  },
  fd_read: function (descriptor, vectors, count, out) {
    return errnoOf((host) => transfer(vectors, count, out, (bytes) => host.read(descriptor, bytes)));
  },
  fd_write: function (descriptor, vectors, count, out) {
    return errnoOf((host) => transfer(vectors, count, out, (bytes) => host.write(descriptor, bytes)));
  },
  fd_close: function (descriptor) {
    return errnoOf((host) => host.close(descriptor));
  },
};

for (const name of Object.keys(calls)) calls[`${name}__deps`] = ["$errnoOf", "$giveString", "$transfer"];
mergeInto(LibraryManager.library, Object.assign(helpers, calls));
