@echo off
rem Makes .venv if it is missing or stale, or adds cardhall to one that you made.
rem Usage: scripts\setup [test^|dev]
setlocal
set "level=%~1"
if not defined level set "level=base"
set "is_recent=import sys; sys.exit(sys.version_info < (3, 11))"

if defined PYTHON goto named
rem Without an installed Python, "python" is a stand-in that fails, and so is passed over.
for %%c in (python py python3) do (
    set found=%%c
    call %%c -c "%is_recent%" >nul 2>nul <nul
    if not errorlevel 1 goto install
)
goto missing

:named
set found="%PYTHON:"=%"
call %found% -c "%is_recent%" >nul 2>nul <nul
if errorlevel 1 goto missing

:install
call %found% -I "%~dp0make_venv.py" %level% 1>&2 <nul
exit /b %errorlevel%

:missing
echo cardhall needs Python 3.11 or later. Install it, or name yours in the variable PYTHON. 1>&2
exit /b 1
