; A setup.exe for one user, without administrator rights. windows.py gives the definitions.
Target ${TARGET}
SetCompressor /SOLID ${COMPRESSOR}
!if ${COMPRESSOR} == lzma
  SetCompressorDictSize 64 ; wide enough to store only once the code that the two programs share
!endif
RequestExecutionLevel user
ManifestDPIAware true

!include LogicLib.nsh
!include MUI2.nsh

!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\Foldwise"
!define EXTENSION "Software\Classes\.foldwise"
!define STUDY "Software\Classes\Foldwise.Study"
!define STILL_OPEN 3

Name "Foldwise"
BrandingText "Foldwise ${VERSION}"
OutFile "${SETUP}"
InstallDir "$LOCALAPPDATA\Programs\Foldwise"
InstallDirRegKey HKCU "${LISTING}" "InstallLocation"

VIProductVersion "${VERSION}.0"
VIAddVersionKey /LANG=1033 "ProductName" "Foldwise"
VIAddVersionKey /LANG=1033 "FileDescription" "Foldwise setup"
VIAddVersionKey /LANG=1033 "ProductVersion" "${VERSION}"
VIAddVersionKey /LANG=1033 "FileVersion" "${VERSION}"
VIAddVersionKey /LANG=1033 "LegalCopyright" "MIT licence"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_DIRECTORYPAGE_TEXT_TOP "Foldwise will be installed for you alone. It needs no administrator \
  rights and no network. Your patients' data never leave this computer."
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Foldwise will be removed. Your data, studies and reports are kept."
!define MUI_FINISHPAGE_RUN "$INSTDIR\Foldwise.exe"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A running program cannot be opened for writing. Going on would leave half an installation.
!macro WaitUntilClosed PROGRAM
  ${DoWhile} ${FileExists} "${PROGRAM}"
    ClearErrors
    FileOpen $0 "${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
        "Foldwise is open. Save your work, close it, then choose Retry." /SD IDCANCEL IDRETRY`
      SetErrorLevel ${STILL_OPEN}
      Quit
    ${EndIf}
  ${Loop}
!macroend

!macro RefreshExplorer
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  !insertmacro WaitUntilClosed "$INSTDIR\Foldwise.exe"
  !insertmacro WaitUntilClosed "$INSTDIR\foldwise-cli.exe"
  ; Only the old version knows its own files, and a stale library could be loaded in place of a new one.
  ReadRegStr $1 HKCU "${LISTING}" "InstallLocation"
  ${If} $1 != ""
  ${AndIf} ${FileExists} "$1\uninstall-foldwise.exe"
    ExecWait '"$1\uninstall-foldwise.exe" /S _?=$1' $0
    ${If} $0 = ${STILL_OPEN}
      SetErrorLevel ${STILL_OPEN}
      Abort "Foldwise is open. Close it, then run this setup again."
    ${EndIf}
    Delete "$1\uninstall-foldwise.exe"
    RMDir "$1"
  ${EndIf}

  SetOutPath "$INSTDIR"
  File /r "${FILES}"
  WriteUninstaller "$INSTDIR\uninstall-foldwise.exe"
  SetOutPath "$DOCUMENTS" ; the shortcut's working folder, so that nothing is saved among the program's files
  CreateShortcut "$SMPROGRAMS\Foldwise.lnk" "$INSTDIR\Foldwise.exe"

  WriteRegStr HKCU "${EXTENSION}" "" "Foldwise.Study"
  WriteRegStr HKCU "${STUDY}" "" "Foldwise study"
  WriteRegStr HKCU "${STUDY}\DefaultIcon" "" "$INSTDIR\Foldwise.exe,0"
  WriteRegStr HKCU "${STUDY}\shell\open\command" "" '"$INSTDIR\Foldwise.exe" "%1"'
  !insertmacro RefreshExplorer

  WriteRegStr HKCU "${LISTING}" "DisplayName" "Foldwise"
  WriteRegStr HKCU "${LISTING}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${LISTING}" "DisplayIcon" "$INSTDIR\Foldwise.exe"
  WriteRegStr HKCU "${LISTING}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${LISTING}" "UninstallString" '"$INSTDIR\uninstall-foldwise.exe"'
  WriteRegStr HKCU "${LISTING}" "QuietUninstallString" '"$INSTDIR\uninstall-foldwise.exe" /S'
  WriteRegDWORD HKCU "${LISTING}" "EstimatedSize" ${KIB}
  WriteRegDWORD HKCU "${LISTING}" "NoModify" 1
  WriteRegDWORD HKCU "${LISTING}" "NoRepair" 1

  ; Compiled code suits one kind of processor, so it cannot be shipped. If this fails, the window does it.
  DetailPrint "Preparing the calculations for this computer. This takes about a minute."
  SetDetailsPrint none
  ExecWait '"$INSTDIR\Foldwise.exe" --prepare'
  ClearErrors
SectionEnd

Section Uninstall
  !insertmacro WaitUntilClosed "$INSTDIR\Foldwise.exe"
  !insertmacro WaitUntilClosed "$INSTDIR\foldwise-cli.exe"
  !include "${REMOVALS}"
  Delete "$INSTDIR\uninstall-foldwise.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Foldwise.lnk"
  RMDir /r "$LOCALAPPDATA\Foldwise\Cache\kernels"
  RMDir "$LOCALAPPDATA\Foldwise\Cache"
  RMDir "$LOCALAPPDATA\Foldwise"

  DeleteRegKey HKCU "${EXTENSION}"
  DeleteRegKey HKCU "${STUDY}"
  DeleteRegKey HKCU "${LISTING}"
  !insertmacro RefreshExplorer
SectionEnd
