# CMake does the building, and tools/install-packages fetches what is missing.
BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
PREFIX ?= /usr/local
BENCH_INPUTS ?= $(BUILD)/bench
# How far clang-tidy follows each function. Its own 225000 makes the lint several times slower.
ANALYZER_NODES ?= 20000
USD_PREFIX ?= $(abspath build-usd)
ZIG_PREFIX ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/meshkiln/zig
JAVASCRIPT = bindings/javascript
PORT ?= 8000
MAKEFLAGS += --no-print-directory

SOURCES = $(shell find include src apps tests fuzz examples $(JAVASCRIPT) -name node_modules -prune -o \
	\( -name '*.c' -o -name '*.cpp' -o -name '*.h' \) -print)
WINDOWS_SOURCES = $(shell find src apps -name 'windows_*.c')
TIDY = clang-tidy --quiet \
	$(addprefix --extra-arg=,-fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES))
PYTHON_SOURCES = tools bench addons bindings/python ports

# The sanitizers need it on newer kernels, and it makes hashes, and so fuzzing, repeatable.
FIXED_ADDRESSES = $(shell setarch -R true 2>/dev/null && echo setarch -R)
CHECK_FLAGS = -DMESHKILN_TESTS=ON -DCMAKE_BUILD_TYPE=None $(CMAKE_FLAGS) --log-level=WARNING
LIGHT_OPTIMIZATION = -DCMAKE_C_FLAGS=-O1 -DCMAKE_CXX_FLAGS=-O1
COVERAGE_FLAGS = -O1 -fprofile-instr-generate -fcoverage-mapping -DKILN_SANITIZED

.PHONY: all demo examples install package test unit-test window-test corpus-test install-test
.PHONY: test-build released-test usd-test addon-test manual-test sanitize lint format bench scaling clean
.PHONY: lint-tools clang-lint script-lint python-modules wheel wheel-test
.PHONY: windows windows-test macos
.PHONY: npm web npm-test javascript-tools
.PHONY: fuzz-build fuzz sweeps thread-test coverage

all:
	@tools/install-packages build
	@cmake -S . -B $(BUILD) $(CMAKE_FLAGS) --log-level=WARNING >/dev/null
	@cmake --build $(BUILD) --parallel $(JOBS) --target meshkiln_command obj2jgr

demo: all
	$(BUILD)/meshkiln convert examples/ember/ember.dae -o $(BUILD)/ember.glb
	$(BUILD)/meshkiln info examples/ember/ember.dae
	$(BUILD)/meshkiln render examples/ember/ember.dae --clip wave --size 320x320 -o $(BUILD)/ember.gif
	@echo; echo "Wrote $(BUILD)/ember.glb and $(BUILD)/ember.gif"

examples: all
	@cmake --build $(BUILD) --parallel $(JOBS) --target meshkiln_examples
	$(BUILD)/examples/walk_model examples/ember/ember.dae
	$(BUILD)/examples/skin_clip examples/ember/ember.dae wave
	$(BUILD)/examples/build_mesh $(BUILD)/pyramid.glb

install: all
	@cmake --build $(BUILD) --parallel $(JOBS) --target meshkiln_installed
	@DESTDIR="$(DESTDIR)" cmake --install $(BUILD) --prefix "$(PREFIX)"

package: all
	@tools/install-packages package
	@cmake --build $(BUILD) --parallel $(JOBS)
	@cd $(BUILD) && rm -f meshkiln_*.deb && cpack

# The parts run side by side, and each prints its output when it ends.
test: test-build
	@$(MAKE) -j$(JOBS) -O -o test-build corpus-test unit-test window-test manual-test released-test

test-build:
	@tools/install-packages build test $(if $(wildcard ../shared),corpus)
	@cmake -S . -B $(BUILD) -DMESHKILN_TESTS=ON $(CMAKE_FLAGS) --log-level=WARNING >/dev/null
	@cmake --build $(BUILD) --parallel $(JOBS)

unit-test: test-build
	JOBS=$(JOBS) $(BUILD)/tests/meshkiln_tests

window-test: test-build
	MESHKILN=$(BUILD)/meshkiln PYTHONPATH=tools /usr/bin/python3 -B -m unittest discover tests/window

manual-test: test-build
	MESHKILN=$(BUILD)/meshkiln PYTHONPATH=tools /usr/bin/python3 -B tests/manual/test_manual.py

corpus-test: test-build
	@tests/corpus/run $(BUILD)/meshkiln

released-test: test-build
	@tests/released/run $(BUILD)

addon-test: all
	@tools/install-packages blender
	MESHKILN=$(BUILD)/meshkiln /usr/bin/python3 -B tests/blender/test_addon.py
	MESHKILN=$(BUILD)/meshkiln /usr/bin/python3 -B tests/blender/test_imports.py

usd-test: all
	@test -x $(USD_PREFIX)/bin/usdchecker || micromamba create -y -p $(USD_PREFIX) -c conda-forge openusd=25.05 numpy
	$(USD_PREFIX)/bin/python -B tests/openusd/check.py $(BUILD)/meshkiln ../shared

python-modules:
	@tools/install-packages wheel
	@/usr/bin/python3 -B bindings/python/generate.py

wheel: all python-modules
	@cmake --build $(BUILD) --parallel $(JOBS) --target meshkiln_shared
	/usr/bin/python3 -B bindings/python/make_wheel.py $(BUILD) dist

wheel-test: wheel
	tests/python/run dist/meshkiln-*.whl $(BUILD)/meshkiln

install-test: package
	@tools/install-packages install
	tests/install/run $(BUILD)/meshkiln_*.deb

windows:
	@tools/install-packages ports windows
	@prefix=$$(JOBS=$(JOBS) tools/build-dependencies windows) && cmake -S . -B build-windows $(CMAKE_FLAGS) \
		--toolchain ports/windows/toolchain.cmake -DMESHKILN_DEPENDENCIES=$$prefix --log-level=WARNING >/dev/null
	@cmake --build build-windows --parallel $(JOBS) --target meshkiln_zip

windows-test: all windows
	@tools/install-packages wine
	MESHKILN=$(BUILD)/meshkiln PYTHONPATH=tools /usr/bin/python3 -B tests/ports/windows_test.py

macos: export PATH := $(PATH):$(ZIG_PREFIX)/bin
macos:
	@tools/install-packages ports macos
	@command -v zig >/dev/null || micromamba create -y -p $(ZIG_PREFIX) -c conda-forge zig
	@prefix=$$(JOBS=$(JOBS) tools/build-dependencies macos) && cmake -S . -B build-macos $(CMAKE_FLAGS) \
		--toolchain ports/macos/toolchain.cmake -DMESHKILN_DEPENDENCIES=$$prefix \
		-DCMAKE_BUILD_TYPE=None -DMESHKILN_RENDERER=OFF --log-level=WARNING >/dev/null
	@cmake --build build-macos --parallel $(JOBS) --target meshkiln_command obj2jgr meshkiln_shared

# Debian's Emscripten finds its JavaScript parser there, whichever Node.js runs it.
npm: export NODE_PATH = /usr/share/nodejs
npm: javascript-tools
	@tools/install-packages ports wasm
	@prefix=$$(JOBS=$(JOBS) tools/build-dependencies wasm) && cmake -S . -B build-wasm $(CMAKE_FLAGS) \
		--toolchain /usr/share/emscripten/cmake/Modules/Platform/Emscripten.cmake \
		-DMESHKILN_DEPENDENCIES=$$prefix -DMESHKILN_RENDERER=OFF -Wno-dev --log-level=WARNING >/dev/null
	@cmake --build build-wasm --parallel $(JOBS) --target meshkiln_command
	@node $(JAVASCRIPT)/tools/pack.js build-wasm dist

web: npm
	python3 -m http.server --bind 127.0.0.1 --directory dist/web $(PORT)

npm-test: all npm
	@tools/install-packages corpus
	tests/javascript/run $(BUILD)/meshkiln

javascript-tools:
	@tools/install-packages node
	@cd $(JAVASCRIPT) && npm install --silent --no-package-lock --no-audit --no-fund

sanitize:
	@$(MAKE) unit-test BUILD=build-sanitize CMAKE_FLAGS="$(CMAKE_FLAGS) \
		-DCMAKE_BUILD_TYPE=None $(LIGHT_OPTIMIZATION) -DMESHKILN_SANITIZE=address,undefined"
	@tests/corpus/run --convert-only build-sanitize/meshkiln

fuzz-build:
	@tools/install-packages build fuzz
	@CC=clang CXX=clang++ cmake -S . -B build-fuzz $(CHECK_FLAGS) -DMESHKILN_RENDERER=OFF \
		$(LIGHT_OPTIMIZATION) -DMESHKILN_SANITIZE=address,undefined,fuzzer-no-link >/dev/null
	@cmake --build build-fuzz --parallel $(JOBS) --target meshkiln_fuzzer meshkiln_sweeper

# make fuzz [ONLY=TARGET] [FUZZ_SECONDS=N]
fuzz: fuzz-build
	@JOBS=$(JOBS) FUZZ_SECONDS=$(FUZZ_SECONDS) $(FIXED_ADDRESSES) fuzz/run build-fuzz $(ONLY)

sweeps: fuzz-build
	@JOBS=$(JOBS) $(FIXED_ADDRESSES) fuzz/sweep build-fuzz $(ONLY)

thread-test:
	@tools/install-packages build threads
	@cmake -S . -B build-threads $(CHECK_FLAGS) -DMESHKILN_RENDERER=OFF \
		$(LIGHT_OPTIMIZATION) -DMESHKILN_SANITIZE=thread \
		-DMESHKILN_TEST_FILES="$$(grep -rl '^TEST(.*thread' tests | sed 's,^tests/,,' | paste -sd ';')" >/dev/null
	@cmake --build build-threads --parallel $(JOBS) --target meshkiln_tests
	TSAN_OPTIONS=halt_on_error=1 $(FIXED_ADDRESSES) build-threads/tests/meshkiln_tests thread

# KILN_SANITIZED gives each allocation a block of its own, so that the sweeps can fail every one.
coverage:
	@tools/install-packages build test fuzz
	@CC=clang CXX=clang++ cmake -S . -B build-coverage $(CHECK_FLAGS) \
		-DCMAKE_C_FLAGS="$(COVERAGE_FLAGS)" -DCMAKE_CXX_FLAGS="$(COVERAGE_FLAGS)" >/dev/null
	@cmake --build build-coverage --parallel $(JOBS) --target all meshkiln_sweeper
	@JOBS=$(JOBS) tests/coverage build-coverage $(ONLY)

lint: clang-lint script-lint

lint-tools:
	@tools/install-packages build test lint

clang-lint: lint-tools
	@cmake -S . -B $(BUILD) -DMESHKILN_TESTS=ON $(CMAKE_FLAGS) --log-level=WARNING >/dev/null
	@clang-format --dry-run --Werror $(SOURCES)
	@printf '%s\n' $(filter-out %.h $(WINDOWS_SOURCES),$(SOURCES)) | xargs -P $(JOBS) -n 1 $(TIDY) -p $(BUILD)
	@printf '%s\n' $(WINDOWS_SOURCES) | xargs -P $(JOBS) -I {} $(TIDY) {} -- --target=x86_64-w64-mingw32 \
		-std=c17 -D_GNU_SOURCE -include ports/windows/prelude.h -Iinclude -Isrc -Iapps
	python3 -B tools/check_includes.py

script-lint: lint-tools python-modules javascript-tools
	flake8 $(PYTHON_SOURCES) tests
	mypy $(PYTHON_SOURCES)
	$(JAVASCRIPT)/node_modules/.bin/eslint --config $(JAVASCRIPT)/eslint.config.js .
	$(JAVASCRIPT)/node_modules/.bin/tsc --project $(JAVASCRIPT)

format:
	@tools/install-packages lint
	@clang-format -i $(SOURCES)

bench: all npm
	@tools/install-packages bench
	@cd bench && npm install --silent --no-package-lock --no-audit --no-fund
	@chmod +x bench/node_modules/fbx2gltf/bin/Linux/FBX2glTF
	USD_PREFIX=$(USD_PREFIX) xvfb-run -a /usr/bin/python3 -B bench/run.py $(BUILD)/meshkiln $(BENCH_INPUTS) $(ONLY)
ifndef ONLY
	PYTHONPATH=tools /usr/bin/python3 -B bench/viewer.py $(BUILD)/meshkiln
	if [ -d ../shared ]; then node bench/sizes.mjs $(BUILD)/meshkiln ../shared/corpus/mixamo; fi
endif

scaling: all
	@tools/install-packages bench
	/usr/bin/python3 -B bench/scaling.py $(BUILD)/meshkiln $(BUILD)/scaling $(ONLY)

clean:
	rm -rf build build-* dist
