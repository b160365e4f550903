@echo off
rem Makes .venv if it is missing or stale, or adds cardhall to one that you made.
rem Usage: scripts\setup [test or dev]
setlocal
set "level=%~1"
if not defined level set "level=base"
set "found="

if defined PYTHON call :try "%PYTHON%"
if not defined PYTHON call :try python
if not defined PYTHON call :try py
if not defined PYTHON call :try python3
if not defined found goto missing
call %found% -I "%~dp0make_venv.py" %level% 1>&2 <nul
exit /b %errorlevel%

:missing
echo cardhall needs Python 3.11 or later. Install it, or name yours in the variable PYTHON. 1>&2
exit /b 1

rem Where Python is not installed, "python" is a stand-in that fails, and so is passed over.
:try
if defined found exit /b 0
call %1 -c "import sys; sys.exit(sys.version_info < (3, 11))" >nul 2>nul <nul
if "%errorlevel%"=="0" set found=%1
exit /b 0
