"""W3 in `ikpy`, for the first 100 goals on standard input. Prints the share solved and the microseconds per solve."""
import sys
import time

import numpy as np
from ikpy.chain import Chain
from ikpy.link import URDFLink


def link(index: int) -> URDFLink:
    place = {"name": str(index), "origin_translation": [0, min(index, 1), 0], "origin_orientation": [0, 0, 0]}
    if index == 20:
        return URDFLink(**place, joint_type="fixed")
    return URDFLink(**place, rotation=np.eye(3)[index % 3], bounds=(-np.pi / 3, np.pi / 3))


chain = Chain([link(index) for index in range(21)], active_links_mask=[True] * 20 + [False])
goals = np.loadtxt(sys.stdin)[:100]
start = time.perf_counter()
tips = [chain.forward_kinematics(chain.inverse_kinematics(goal))[:3, 3] for goal in goals]
print(np.mean(np.linalg.norm(tips - goals, axis=1) <= 0.02), 1e6 * (time.perf_counter() - start) / len(goals))
