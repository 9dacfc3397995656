import re
from fnmatch import fnmatchcase

from firmware_bridge.doctor import udev_rules
from firmware_bridge_drivers.discovery.listing import fits, makes
from tests.support import ROOT, firmware_bridge

TERM = r'([A-Z_]+(?:\{\w+\})?)(==|!=|\+=|=)"([^"]*)"'
RULES = [line for line in udev_rules.text().splitlines() if line and not line.startswith("#")]
PARSED = [re.findall(TERM, rule) for rule in RULES]


def apply(subsystem, vendor, product, **more):
    """What the rules assign to a device, as udev(7) describes their matching."""
    ids = {"ATTRS{idVendor}": f"{vendor:04x}", "ATTRS{idProduct}": f"{product:04x}"}
    device = {"ACTION": "add", "SUBSYSTEM": subsystem, "ENV{ID_PATH_TAG}": "usb-0_2", **ids, **more}
    if subsystem == "usb":
        device |= {"ENV{DEVTYPE}": "usb_device", "ATTR{idVendor}": f"{vendor:04x}"}
        device["ENV{PRODUCT}"] = f"{vendor:x}/{product:x}/600"
    assigned = {}
    for terms in PARSED:
        known = device | assigned
        if all(
            any(fnmatchcase(known.get(key, ""), pattern) for pattern in value.split("|")) == (operator == "==")
            for key, operator, value in terms
            if operator in ("==", "!=")
        ):
            changes = {key: value for key, operator, value in terms if operator in ("=", "+=")}
            if "GOTO" in changes:
                break
            assigned |= changes
    assigned.pop("LABEL", None)
    return assigned


def test_every_line_is_well_formed_and_every_jump_lands():
    assert all(re.fullmatch(f"{TERM}(, {TERM})*", rule) for rule in RULES)
    assert {value for terms in PARSED for key, _, value in terms if key == "GOTO"} == {PARSED[-1][0][2]}


def test_every_id_of_every_driver_gets_access_without_root_and_without_0666():
    for make in makes():
        subsystem = "tty" if hasattr(make.link, "baud") else "usb"
        for ids in make.usb_ids:
            for product in ids.products:
                assigned = apply(subsystem, ids.vendor, product)
                assert (assigned["MODE"], assigned["GROUP"], assigned["TAG"]) == ("0660", "dialout", "uaccess")
                assert assigned["ENV{ID_MM_DEVICE_IGNORE}"] == "1"
                assert subsystem == "usb" or assigned["SYMLINK"].startswith("firmware-bridge/")


def test_the_neighbours_of_those_ids_are_left_alone():
    for make in makes():
        for ids in make.usb_ids:
            for product in (ids.products.start - 1, ids.products.stop):
                if not fits(make, ids.vendor, product):
                    assert apply("tty", ids.vendor, product) == apply("usb", ids.vendor, product) == {}


def test_displays_get_access_and_a_name_of_their_own():
    for vendor, product in [(0x239A, 0x0001), (0x0403, 0xFA03), (0x1B3D, 0x0155)]:
        assigned = apply("tty", vendor, product)
        assert (assigned["TAG"], assigned["ENV{FIRMWARE_BRIDGE}"]) == ("uaccess", "lcd")


def test_ftdi_latency_is_lowered_and_brltty_is_not_started():
    assert apply("usb-serial", 0x0403, 0x6001, DRIVERS="ftdi_sio")["ATTR{latency_timer}"] == "1"
    assert (
        apply("usb", 0x0403, 0x6001)["ENV{SYSTEMD_READY}"] == apply("usb", 0x10C4, 0xEA60)["ENV{SYSTEMD_READY}"] == "0"
    )
    assert "ENV{SYSTEMD_READY}" not in apply("tty", 0x0403, 0x6001)


def test_the_command_prints_the_rules_and_installs_them_keeping_an_edited_copy(tmp_path):
    [shipped] = (ROOT / "udev").glob("*.rules")
    assert shipped.name < "73-seat-late.rules"
    assert firmware_bridge("udev").stdout == shipped.read_text()
    (tmp_path / shipped.name).write_text("# edited")
    assert firmware_bridge("udev", "--to", tmp_path).returncode == 0
    assert (tmp_path / shipped.name).read_text() == shipped.read_text()
    assert (tmp_path / f"{shipped.name}.old").read_text() == "# edited"


def test_a_place_that_cannot_take_the_rules_is_one_message(tmp_path):
    (tmp_path / "file").touch()
    result = firmware_bridge("udev", "--to", tmp_path / "file")
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)
