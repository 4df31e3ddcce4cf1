# SAM runs this from the project's root, so plain `sam build` needs nothing run before it.

include Makefile

build-DetectorLayer: $(UV)
	@$(ON_313) python layers/build.py "$(ARTIFACTS_DIR)" detector $(LAYER_MACHINE)
