"""What a vehicle carries besides its rotors: servos, lights, ports, a beeper and a GPS logger."""

from typing import NamedTuple


class Servos(NamedTuple):
    """Angles in rad. Servos 1 and 2 hold the camera in nick and roll."""

    servo0: float
    servo1: float
    servo2: float
    servo3: float
    servo4: float
    servo5: float


class Lights(NamedTuple):
    """Duty cycles from 0 to 127."""

    light0: float
    light1: float
    light2: float
    light3: float
    light4: float
    light5: float
    light6: float
    light7: float
    light8: float
    light9: float
    light10: float
    light11: float
    light12: float
    light13: float
    light14: float
    light15: float


class Ports(NamedTuple):
    port0: float
    port1: float
    port2: float
    port3: float


class Sound(NamedTuple):
    """The melody is -1 while none plays, and the tone 0 in a rest."""

    melody: float
    tone_hz: float


class TrackPoint(NamedTuple):
    """A logged place in WGS 84 degrees, and metres above the ground."""

    latitude: float
    longitude: float
    altitude: float


class Variables(NamedTuple):
    var0: float
    var1: float
    var2: float
    var3: float
    var4: float
    var5: float
    var6: float
    var7: float
    var8: float
    var9: float
    var10: float
    var11: float
    var12: float
    var13: float
    var14: float
    var15: float
