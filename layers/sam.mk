# Building and deploying. Each tool has an environment of its own, because they pin other boto3s.

ENV ?= dev
SAM := SAM_CLI_TELEMETRY=0 .tools/sam/bin/sam
# The functions run on arm64. Only `make test-deploy` builds for another machine: its own.
LAYER_MACHINE ?= aarch64
# pyenv hides a version until it is named. Where there is no 3.13 at all, uv downloads one.
PYTHON_313 = "$(shell PYENV_VERSION=3.13 python3.13 -c 'import sys; print(sys.executable)' 2>/dev/null || echo 3.13)"
ON_313 = env -u VIRTUAL_ENV UV_PROJECT_ENVIRONMENT=.tools/build \
	$(UV) run --quiet --frozen --no-dev --python $(PYTHON_313)

.PHONY: build validate deploy test-deploy

build: .tools/sam/installed ## Make the template allow the configured models, then build for `sam local`
	@$(ON_313) glossline permissions
	$(SAM) build

validate: .tools/sam/installed ## Validate and lint the template with SAM
	$(SAM) validate --lint

deploy: .tools/sam/installed ## Run `glossline deploy` with samconfig.toml: make deploy ENV=dev (or prod)
	PATH="$(CURDIR)/.tools/sam/bin:$$PATH" SAM_CLI_TELEMETRY=0 $(ON_313) glossline deploy --env $(ENV)

test-deploy: setup $(patsubst %,.tools/%/installed,sam ministack runtime) ## Deploy on ministack, and test the stack
	$(UV) sync --quiet --frozen --inexact --group browser
	$(BIN)/pytest -q -rfEs -m deploy tests/deploy

TOOL_sam := aws-sam-cli==1.170.0
# Without cryptography, ministack does not sign the tokens of Cognito.
TOOL_ministack := ministack==1.5.33 aws-sam-translator==1.115.0 boto3 cryptography
TOOL_runtime := awslambdaric==4.2.3

.tools/%/installed: layers/sam.mk | $(UV)
	$(UV) venv --quiet --allow-existing --no-project --python $(PYTHON_313) $(@D)
	$(UV) pip install --quiet --compile-bytecode --python $(@D) $(TOOL_$*)
	@touch $@
