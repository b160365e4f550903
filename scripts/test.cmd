@echo off
rem Runs the tests, after any set-up that is needed.  Arguments go to pytest.
rem With --all, the tests that are marked slow run too.
setlocal
cd /d "%~dp0.."
call scripts\setup.cmd test
if errorlevel 1 exit /b 1
.venv\Scripts\python.exe -m pytest @tests/options.txt %*
exit /b %errorlevel%
