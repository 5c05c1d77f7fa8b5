"""The scripts on a machine whose Java, Maven or Python is missing or too old."""

import os
import shutil
import subprocess
import sys

import pytest

from deployer import ROOT

CURRENT = {"javac": "javac 25.0.3", "mvn": "Apache Maven 3.10.3 (4234abd)", "python3": "Python 3.15.1"}
SHELL_TOOLS = ["bash", "sh", "env", "cat", "dirname", "grep", "sed", "sort", "tail", "tr"]


def fake(file, script):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/bin/sh\n{script}\n")
    file.chmod(0o755)


@pytest.fixture
def checkout(tmp_path):
    """The real scripts, with no Python packages to fetch."""
    copy = tmp_path / "a checkout"
    shutil.copytree(ROOT / "ops", copy / "ops", ignore=shutil.ignore_patterns(".venv", "tests"))
    shutil.copy(ROOT / ".python-version", copy)
    (copy / "ops/aws/requirements.txt").write_text("")
    return copy


@pytest.fixture
def run(checkout, tmp_path):
    """Runs a script as root with only these tools, and an apt that fails after recording what it was to install."""

    def run(command, tools, **variables):
        path = tmp_path / "bin"
        fake(path / "id", "echo 0")
        fake(path / "apt-get", f'[ "$1" = update ] || {{ echo "$@" >"{tmp_path}/installed"; exit 1; }}')
        for name in SHELL_TOOLS:
            (path / name).symlink_to(shutil.which(name))
        for name, printed in (CURRENT | tools).items():
            if printed is not None:
                fake(path / name, f"echo '{printed}'")
        return subprocess.run(
            command.split(),
            cwd=checkout,
            env={"PATH": str(path), **variables},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=60,
        )

    return run


@pytest.mark.parametrize(
    ("command", "tools", "problem", "advice"),
    [
        ("ops/dev run", {"javac": "javac 17.0.15"}, "JDK 17.0.15 (javac on the PATH) is too old", "adoptium.net"),
        ("ops/dev chaos", {"javac": "javac 24"}, "needs JDK 25 or newer", "JAVA_HOME"),
        ("ops/dev bench", {"javac": "javac 1.8.0_452"}, "JDK 1.8.0 ", "temurin@25"),
        ("ops/dev run", {"javac": None}, "Found no JDK", "adoptium.net"),
        ("ops/dev run", {"mvn": "Apache Maven 3.9.11"}, "Maven 3.9.11 (mvn on the PATH) is too old", "apache.org"),
        ("ops/dev test-keycloak", {"mvn": None}, "needs Maven 3.10 or newer", "apache.org"),
        ("ops/dev test", {"python3": "Python 3.9.6"}, "Python 3.9.6 (python3 on the PATH) is too old", "install 3.15"),
        ("ops/dev test", {"python3": None}, "Found no Python", "install 3.15"),
        ("ops/deploy staging", {"python3": "Python 3.14.2"}, "needs Python 3.15 or newer", "install 3.15"),
    ],
)
def test_an_old_or_missing_tool_is_named_and_nothing_is_installed(run, tmp_path, command, tools, problem, advice):
    done = run(command, tools)
    assert done.returncode == 1
    assert problem in done.stderr
    assert advice in done.stderr
    assert not (tmp_path / "installed").exists()


def test_debian_12_hears_of_all_three_at_once(run):
    done = run("ops/dev test", {"javac": "javac 17.0.15", "mvn": "Apache Maven 3.8.7", "python3": "Python 3.11.2"})
    assert done.stderr.count("is too old") == 3


def test_java_home_counts_before_the_path(run, tmp_path):
    fake(tmp_path / "old jdk/bin/javac", "echo javac 21.0.7")
    done = run("ops/dev run", {}, JAVA_HOME=str(tmp_path / "old jdk"))
    assert f"JDK 21.0.7 (JAVA_HOME is {tmp_path}/old jdk) is too old" in done.stderr


@pytest.mark.parametrize(
    "tools",
    [
        {},
        {"javac": "javac 25", "mvn": "Apache Maven 3.10.0", "python3": "Python 3.15.0rc1"},
        {"javac": "javac 27-ea", "mvn": "Apache Maven 4.0.0-rc-5", "python3": "Python 3.16.0"},
        {"javac": "Picked up JAVA_TOOL_OPTIONS: -Xmx1g\njavac 25.0.3"},
        {"python3": "Python 3.11.2", "python3.15": "Python 3.15.1"},
        {"python3.15": "pyenv: python3.15: command not found", "python3": "Python 3.16.0"},
    ],
)
def test_with_new_enough_tools_only_the_others_are_installed(run, tmp_path, tools):
    # The script finds this machine's own Postgres, if it has one, off the PATH.
    run("ops/dev test", tools | {"postgres": ""})
    assert (tmp_path / "installed").read_text() == "install -y redis-server shellcheck prometheus jq curl git openssl\n"


@pytest.mark.parametrize(
    ("command", "fork", "needed"),
    [
        ("test", False, True),
        ("test", True, False),
        ("chaos", False, True),
        ("chaos --ablate", False, True),
        ("chaos redis-down database-frozen", False, True),
        ("chaos --ablate redis-down", False, False),
        ("chaos --own", True, False),
        ("chaos --drill database-unavailable --hold", True, True),
        ("chaos --drill pool-full", True, False),
    ],
)
def test_postgres_is_installed_only_for_what_uses_it(run, checkout, tmp_path, command, fork, needed):
    script = checkout / "ops/dev"
    script.write_text(script.read_text().replace("/postgresql", "/not-installed"))
    fake(checkout / "service/pom.xml", "  <groupId>com.acme</groupId>" if fork else "")
    run(f"ops/dev {command}", {})
    assert ("postgresql" in (tmp_path / "installed").read_text()) == needed


def test_an_environment_from_an_older_python_is_made_again(checkout, tmp_path):
    def environment(python):
        fake(tmp_path / "bin/python3.15", python)
        path = f"{tmp_path}/bin:{os.environ['PATH']}"
        subprocess.run([checkout / "ops/aws/venv", "aws"], env=os.environ | {"PATH": path}, check=True)

    venv = checkout / "ops/.venv/aws"
    fake(venv / "bin/python", "echo Python 3.11.2")
    (venv / "installed").write_text(f"{venv}\n")

    environment(f'exec "{sys.executable}" "$@"')
    assert subprocess.check_output([venv / "bin/python", "-c", "import sys; print(sys.version)"], text=True) == (
        sys.version + "\n"
    )

    (venv / "kept").touch()
    environment(f'exec "{sys.executable}" "$@"')
    assert (venv / "kept").exists()
