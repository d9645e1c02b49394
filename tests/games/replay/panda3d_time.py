"""It prints all that depends on Panda3D's clock, sound, loader, devices and chance."""

import sys

from direct.actor.Actor import Actor
from direct.particles.ParticleEffect import ParticleEffect
from direct.particles.Particles import Particles
from direct.showbase.ShowBase import ShowBase
from panda3d.core import (
    ClockObject,
    CollisionHandlerEvent,
    CollisionNode,
    CollisionSphere,
    CollisionTraverser,
    GraphicsPipe,
    InputDevice,
    Randomizer,
    TrueClock,
    loadPrcFileData,
)

from hitstop.game_agent.engines.kit import gate

loadPrcFileData("", "win-size 120 90\nmodel-cache-dir")
base = ShowBase()
clock, own = base.clock, ClockObject()
waiting = {"alarm", "lerp", "sound", "callback", "await", "pad-a", "disconnect"}


def happen(what, *details):
    print(what, clock.getFrameCount(), *details)
    waiting.discard(what)


actor = Actor("models/panda-model", {"walk": "models/panda-walk4"})
actor.reparentTo(base.render)
actor.setPosHprScale((0, 12, -1), (90, 0, 0), (0.005,) * 3)
actor.loop("walk")
lerp = actor.posInterval(0.2, (1, 12, -1))
lerp.setDoneEvent("moved")
lerp.start()
base.accept("moved", happen, ["lerp"])
base.taskMgr.doMethodLater(0.1, happen, "alarm", ["alarm"])

# Their events come in the order of their addresses, which this makes differ in a replay.
base.cTrav, handler = CollisionTraverser(), CollisionHandlerEvent()
handler.addAgainPattern("hit")
balls = [base.render.attachNewNode(CollisionNode("ball")) for _ in range(5)]
for number, ball in enumerate(reversed(balls) if gate.is_replay else balls):
    ball.node().addSolid(CollisionSphere(0, 0, 0, 9))
    ball.setX(number)
    base.cTrav.addCollider(ball, handler)
del balls, ball
base.accept("hit", lambda entry: print("hit", entry.from_node_path.getX(), entry.into_node_path.getX()))

base.enableParticles()
sparks, effect = Particles(), ParticleEffect()
sparks.setEmitter("SphereVolumeEmitter")
sparks.setRenderer("PointParticleRenderer")
sparks.setFactory("PointParticleFactory")
effect.addParticles(sparks)
effect.start(actor, base.render)

click, other = (base.loader.loadSfx(f"models/audio/sfx/GUI_{name}.wav") for name in ("click", "rollover"))
click.setVolume(0.5)
click.setFinishedEvent("played")
click.play()
base.accept("played", happen, ["sound"])
print("sounds", click == other, click.getName(), click.length(), click.getVolume(), click.status())
print("described", repr(click), str(click))
sys.stderr.buffer.write(f"{base.sfxManagerList[0].getType()}\n".encode())  # past the checks

load = base.loader.loadModel("models/teapot", callback=lambda model: happen("callback", model.getName()))


async def wait_for_model():
    happen("await", (await base.loader.loadModel("models/smiley", blocking=False)).getName())


def connect(pad):
    print("connect", pad.name, pad.device_class, pad in base.devices.getDevices(), len(pad.axes))
    axis, button = pad.findAxis(InputDevice.Axis.left_x), pad.findButton("face_a")
    print(axis.value, axis.known, button.pressed, bool(button), pad.connected, pad.battery)
    base.attachInputDevice(pad, prefix="pad")
    base.acceptOnce("pad-face_a", happen, ["pad-a"])
    base.accept("disconnect-device", lambda gone: happen("disconnect", gone == pad))


def update(task):
    own.tick()
    print(task.time, clock.dt, clock.real_time, clock.getLongTime(), clock.getAverageFrameRate(), task.dt)
    print(clock.mode, own.dt, own.getRealTime(), TrueClock.getGlobalPtr().short_time)
    print(actor.getCurrentFrame(), actor.getX(), sparks.getLivingParticles(), effect.getTightBounds())
    print(click.status(), click.getTime(), load.requestList[0].done(), Randomizer().randomInt(1000))
    if task.frame == 3:
        clock.setFrameRate(7)
    elif task.frame == 5:
        clock.mode = ClockObject.MNonRealTime
        print("fixed", clock.dt)
    elif task.frame == 8:
        clock.setMode(ClockObject.MLimited)
        clock.setFrameRate(50)
    if task.frame > 10 and not waiting:
        sys.exit()
    return task.cont


def plug_in_gamepad():
    """It stands for hardware, so a replay does not have it. Only a window can make a device."""
    window = base.win
    wanted = window.getFbProperties(), window.getProperties(), GraphicsPipe.BFRequireCallbackWindow
    maker = base.graphicsEngine.makeOutput(base.pipe, "pad", 0, *wanted, window.getGsg())
    pad = maker.getInputDevice(maker.createInputDevice("Joy"))
    base.graphicsEngine.removeWindow(maker)
    base.devices.addDevice(pad)
    pad.buttonDown("face_a")
    base.taskMgr.doMethodLater(0.05, base.devices.removeDevice, "hitstop-unplug", [pad])


base.accept("connect-device", connect)
base.taskMgr.add(wait_for_model())
base.taskMgr.add(update)
if not gate.is_replay:
    gate.aside(plug_in_gamepad)
base.run()
