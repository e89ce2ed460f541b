; An installer for Inno Setup 6.3 or later, from the bundle in dist\marchland. It has never been run.
;     iscc /DVersion=0.1.0 packaging\windows\marchland.iss

[Setup]
AppName=Marchland
AppVersion={#Version}
DefaultDirName={autopf}\Marchland
PrivilegesRequired=lowest
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
DisableProgramGroupPage=yes
SourceDir=..\..
InfoBeforeFile=dist\marchland\NOTICES.txt
SetupIconFile=build\marchland\marchland.ico
UninstallDisplayIcon={app}\marchland-window.exe
OutputDir=dist
OutputBaseFilename=marchland-{#Version}-setup

[Files]
Source: "dist\marchland\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Marchland"; Filename: "{app}\marchland-window.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\Marchland.Map"; ValueType: string; ValueData: "Marchland map"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Marchland.Map\DefaultIcon"; ValueType: string; ValueData: "{app}\marchland-window.exe,0"
Root: HKA; Subkey: "Software\Classes\Marchland.Map\shell\open\command"; ValueType: string; ValueData: """{app}\marchland-window.exe"" ""%1"""
Root: HKA; Subkey: "Software\Classes\.marchland"; ValueType: string; ValueData: "Marchland.Map"; Flags: uninsdeletekey
; Windows sees only the last ending of a name, so saves merely get Marchland under "Open with".
Root: HKA; Subkey: "Software\Classes\.sav\OpenWithProgids"; ValueType: string; ValueName: "Marchland.Map"; ValueData: ""; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\.gz\OpenWithProgids"; ValueType: string; ValueName: "Marchland.Map"; ValueData: ""; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\.xz\OpenWithProgids"; ValueType: string; ValueName: "Marchland.Map"; ValueData: ""; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\.bz2\OpenWithProgids"; ValueType: string; ValueName: "Marchland.Map"; ValueData: ""; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\.zst\OpenWithProgids"; ValueType: string; ValueName: "Marchland.Map"; ValueData: ""; Flags: uninsdeletevalue
