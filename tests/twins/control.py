from itertools import cycle

from twins import clamped, gaps, twin


@twin("hysteresis(x, low=0, high=6)")
def hysteresis(x):
    is_on = False
    for value in x:
        is_on = value >= 0 if is_on else value > 6
        yield is_on


@twin("low_hysteresis(x, low=0, high=6)")
def low_hysteresis(x):
    is_heating = False
    for value in x:
        is_heating = value <= 6 if is_heating else value < 0
        yield is_heating


@twin("three_position(x - 2, inner=2, outer=4)")
def three_position(x):
    output = 0
    for error in (each - 2 for each in x):
        if abs(error) > 4:
            output = 1 if error > 0 else -1
        elif output * error < 2:
            output = 0
        yield output


@twin("dead_band(x, width=2)")
def dead_band(x):
    return [each - 2 if each > 2 else each + 2 if each < -2 else 0 for each in x]


@twin("backlash(x, width=2)")
def backlash(x):
    follower = x[0]
    for driver in x:
        if driver - follower > 2:
            follower = driver - 2
        elif follower - driver > 2:
            follower = driver + 2
        yield follower


@twin("slew(x, up=2, down=1, first=3)")
def slew(x):
    output = 3
    for target in x:
        output = clamped(target, output - 1, output + 2)
        yield output


@twin("ramp(x, up=2, down=1)")
def ramp(x, t):
    output = x[0]
    for target, seconds in zip(x, gaps(t), strict=True):
        output = clamped(target, output - seconds, output + 2 * seconds)
        yield output


@twin("pi(x - 2, kp=2, ki=0.5, low=0, high=20)")
def pi(x):
    integral = 0
    for error in (each - 2 for each in x):
        integral = clamped(integral + 0.5 * error, 0, 20)
        yield clamped(2 * error + integral, 0, 20)


@twin("pid(level, kp=2, ki=0.5, kd=0.3, low=-9, high=12)")
def pid(level, t):
    integral, before = 0, None
    for error, seconds in zip(level, gaps(t), strict=True):
        integral = clamped(integral + 0.5 * error * seconds, -9, 12)
        derivative = 0 if before is None else (error - before) / seconds
        before = error
        yield clamped(2 * error + integral + 0.3 * derivative, -9, 12)


@twin("velocity_pi(level, kp=2, ki=0.5, low=-9, high=12)")
def velocity_pi(level):
    output, before = 0, level[0]
    for error in level:
        output = clamped(output + 2 * (error - before) + 0.5 * error, -9, 12)
        before = error
        yield output


@twin("time_proportioning(z, period=25)")
def time_proportioning(z):
    """The duty is compared with a sawtooth that rises from 0 to 100."""
    return [duty > sawtooth for duty, sawtooth in zip(z, cycle(range(0, 100, 4)))]


@twin("alarm(x, limit=3, band=4, steps=2)")
def alarm(x):
    is_active, above = False, 0
    for value in x:
        above = above + 1 if value > 3 else 0
        is_active = value >= 3 - 4 if is_active else above >= 2
        yield is_active


@twin("clamping_pi(level, kp=2, ki=0.5, low=-9, high=12)")
def clamping_pi(level):
    integral = 0
    for error in level:
        output = 2 * error + integral
        if -9 < output < 12 or (output >= 12) != (error > 0):
            integral += 0.5 * error
        yield clamped(2 * error + integral, -9, 12)
