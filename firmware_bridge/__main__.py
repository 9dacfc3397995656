from firmware_bridge.cli import main

main()
