# SAM runs this from the project's root, so plain `sam build` needs nothing run before it.

include Makefile

build-PageLayer: $(UV)
	@$(ON_313) python layers/build.py "$(ARTIFACTS_DIR)" page $(LAYER_MACHINE)
