@echo off
rem Plays one game in the current folder, after any set-up that is needed.  See: scripts\play --help
call "%~dp0setup.cmd"
if errorlevel 1 exit /b 1
"%~dp0..\.venv\Scripts\cardhall.exe" play %*
exit /b %errorlevel%
