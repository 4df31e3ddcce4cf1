# SAM runs this from the project's root, so plain `sam build` needs nothing run before it.

include Makefile

build-ReadingLayer: $(UV)
	@$(ON_313) python layers/build.py "$(ARTIFACTS_DIR)" reading $(LAYER_MACHINE)
