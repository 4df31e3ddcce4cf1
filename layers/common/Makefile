# SAM runs this from the project's root, so plain `sam build` needs nothing run before it.

include Makefile

build-CommonLayer: $(UV)
	@$(ON_313) python layers/build.py "$(ARTIFACTS_DIR)" common $(LAYER_MACHINE)
