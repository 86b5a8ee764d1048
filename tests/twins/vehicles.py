import cmath
import math

from twins import twin


def vector(length, degrees):
    return cmath.rect(length, math.radians(degrees))


def braking_distance(speed, deceleration):
    seconds = speed / deceleration
    return speed / 2 * seconds


@twin("component(y, 7 * z, towards=40)")
def component(y, z):
    return [(vector(speed, 7 * each) / vector(1, 40)).real for speed, each in zip(y, z, strict=True)]


@twin("relative_component(y, 7 * z, 30 * x)")
def relative_component(x, y, z):
    for heading, speed, bearing in zip(x, y, z, strict=True):
        yield (vector(speed, 7 * bearing) / vector(1, 30 * heading)).real


@twin("angle_between(7 * z + 0.5, 30 * x)")
def angle_between(x, z):
    for heading, bearing in zip(x, z, strict=True):
        yield math.degrees(cmath.phase(vector(1, 7 * bearing + 0.5) / vector(1, 30 * heading)))


@twin("time_to_collision(z, y, 3 * grade)")
def time_to_collision(z, y, grade):
    for gap, speed, lead in zip(z, y, grade, strict=True):
        yield gap / (speed - 3 * lead) if speed > 3 * lead else math.inf


@twin("stopping_margin(z, y, reaction=2.5, braking=3.4)")
def stopping_margin(z, y):
    return [gap - (2.5 * speed + braking_distance(speed, 3.4)) for gap, speed in zip(z, y, strict=True)]


@twin("safe_margin(z, y, 3 * grade, reaction=1.5, braking=3)")
def safe_margin(z, y, grade):
    for gap, speed, lead in zip(z, y, grade, strict=True):
        leader_stops_at = gap + braking_distance(3 * lead, 3)
        follower_stops_at = 1.5 * speed + braking_distance(speed, 3)
        yield leader_stops_at - follower_stops_at


@twin("driver_model(z, y, 3 * grade, wanted=25, push=0.73, braking=1.67)")
def driver_model(z, y, grade):
    for gap, speed, lead in zip(z, y, grade, strict=True):
        desired_gap = 2 + 1.5 * speed + speed * (speed - 3 * lead) / (2 * math.sqrt(0.73 * 1.67))
        on_a_free_road = 0.73 * (1 - (speed / 25) ** 4)
        yield on_a_free_road - 0.73 * (desired_gap / gap) ** 2


@twin("actuated_green(on, switch, least=2, gap=2, most=6)")
def actuated_green(on, switch):
    shown, passage = 0, 0
    for detected, is_green in zip(on, switch, strict=True):
        shown = shown + 1 if is_green else 0
        passage = 2 if detected else max(passage - 1, 0)
        gaps_out = shown >= 2 and passage == 0
        yield gaps_out or shown >= 6


@twin("bearing_of(level, x)")
def bearing_of(level, x):
    return [math.degrees(math.atan2(east, north)) for east, north in zip(level, x, strict=True)]


@twin("stanley(x, y, level, gain=2.5)")
def stanley(x, y, level):
    for offset, speed, heading in zip(x, y, level, strict=True):
        yield heading + math.atan2(2.5 * offset, speed)


@twin("pure_pursuit(level, y, wheelbase=2.7)")
def pure_pursuit(level, y):
    curvatures = (2 * math.sin(angle) / distance for angle, distance in zip(level, y, strict=True))
    return [math.atan(2.7 * each) for each in curvatures]
