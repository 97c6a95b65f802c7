"""Writing our own recordings: MCAP with Foxglove's schemas, which common viewers open."""

from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
from foxglove_schemas_protobuf.CameraCalibration_pb2 import CameraCalibration
from foxglove_schemas_protobuf.CompressedImage_pb2 import CompressedImage
from foxglove_schemas_protobuf.FrameTransform_pb2 import FrameTransform
from foxglove_schemas_protobuf.Quaternion_pb2 import Quaternion
from foxglove_schemas_protobuf.RawImage_pb2 import RawImage
from foxglove_schemas_protobuf.SceneUpdate_pb2 import SceneUpdate
from foxglove_schemas_protobuf.Vector3_pb2 import Vector3
from google.protobuf.timestamp_pb2 import Timestamp
from mcap_protobuf.writer import Writer

from edge.calibration import Calibration
from edge.frames import DepthFrame, Frame
from edge.geometry import Lens, Pose
from edge.kernels import Array
from edge.recordings import mcap_format as names
from edge.recordings.mcap_reader import to_frame
from edge.recordings.recording import Recording
from edge.skeleton import BONES

JPEG_QUALITY = 90
_LINE_LIST = 2

TrueJoints = Callable[[float], Array | None]


def write_mcap(path: Path, recording: Recording, true_joints_m: TrueJoints | None = None) -> None:
    for _ in _write(path, recording, true_joints_m):
        pass


def write_and_read_back(path: Path, recording: Recording) -> Iterator[Frame]:
    """Writes as it is iterated, and yields each frame exactly as a replay will get it."""
    for topic, picture, at_ns in _write(path, recording, None):
        yield to_frame(path, topic, at_ns / 1e9, picture.SerializeToString())


def _write(
    path: Path, recording: Recording, true_joints_m: TrueJoints | None
) -> Iterator[tuple[str, RawImage | CompressedImage, int]]:
    with path.open("wb") as file, Writer(file) as writer:
        # First in the file, so that a recording that is cut short still has it.
        writer.add_metadata(names.METADATA, _facts(recording))
        _describe_cameras(writer, recording.calibration)
        for frame in recording.frames(recording.holds):
            at_ns = round(frame.t * 1e9)
            topic, picture = _picture(frame, _stamp(at_ns))
            writer.write_message(topic, picture, at_ns, at_ns)
            if true_joints_m and isinstance(frame, DepthFrame):
                writer.write_message(
                    "/truth/skeleton", _skeleton(true_joints_m(frame.t), _stamp(at_ns)), at_ns, at_ns
                )
            yield topic, picture, at_ns


def _facts(recording: Recording) -> dict[str, str]:
    facts = {
        "version": names.VERSION,
        "cameras": recording.holds.value,
        "calibration": recording.calibration.model_dump_json(),
        "timing": recording.timing.model_dump_json(),
    }
    if recording.truth:
        facts["truth"] = recording.truth.model_dump_json()
    if recording.duration_s:
        facts["duration_s"] = str(recording.duration_s)
    return facts


def _stamp(at_ns: int) -> Timestamp:
    return Timestamp(seconds=at_ns // 10**9, nanos=at_ns % 10**9)


def _picture(frame: Frame, stamp: Timestamp) -> tuple[str, RawImage | CompressedImage]:
    if not isinstance(frame, DepthFrame):
        data = cv2.imencode(".jpg", frame.bgr, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
        return names.COLOUR_TOPIC, CompressedImage(
            timestamp=stamp, frame_id=names.COLOUR_FRAME, format="jpeg", data=data
        )
    depth_mm = frame.depth_mm
    if depth_mm.dtype != np.uint16:
        depth_mm = np.where((depth_mm > 0) & (depth_mm < 65535), depth_mm + 0.5, 0)
    height, width = depth_mm.shape
    return names.DEPTH_TOPIC, RawImage(
        timestamp=stamp,
        frame_id=names.DEPTH_FRAME,
        width=width,
        height=height,
        encoding=names.DEPTH_ENCODING,
        step=2 * width,
        data=depth_mm.astype("<u2").tobytes(),
    )


def _describe_cameras(writer: Writer, calibration: Calibration) -> None:
    depth_pose = calibration.floor.camera_pose if calibration.floor else None
    for name, lens, pose in (
        (names.DEPTH_FRAME, calibration.depth_lens, depth_pose),
        (names.COLOUR_FRAME, calibration.colour_lens, calibration.colour_pose),
    ):
        if lens:
            writer.write_message(f"/{name}/calibration", _lens(name, lens), 0, 0)
        if pose:
            writer.write_message("/tf", _pose(name, pose), 0, 0)


def _lens(name: str, lens: Lens) -> CameraCalibration:
    return CameraCalibration(
        timestamp=_stamp(0),
        frame_id=name,
        width=lens.width,
        height=lens.height,
        distortion_model="plumb_bob",
        D=lens.distortion,
        K=lens.matrix.ravel(),
        R=np.eye(3).ravel(),
        P=np.column_stack([lens.matrix, np.zeros(3)]).ravel(),
    )


def _pose(name: str, pose: Pose) -> FrameTransform:
    turn = cv2.Rodrigues(np.array(pose.rotation))[0].ravel()
    angle_rad = np.linalg.norm(turn)
    quaternion = [*turn * np.sinc(angle_rad / (2 * np.pi)) / 2, np.cos(angle_rad / 2)]
    return FrameTransform(
        timestamp=_stamp(0),
        parent_frame_id=names.FLOOR_FRAME,
        child_frame_id=name,
        translation=Vector3(**dict(zip("xyz", pose.position_m, strict=True))),
        rotation=Quaternion(**dict(zip("xyzw", quaternion, strict=True))),
    )


def _skeleton(joints_m: Array | None, stamp: Timestamp) -> SceneUpdate:
    update = SceneUpdate()
    entity = update.entities.add(timestamp=stamp, frame_id=names.FLOOR_FRAME, id="person")
    if joints_m is not None:
        entity.lines.add(
            type=_LINE_LIST,
            pose={"orientation": {"w": 1}},
            thickness=0.02,
            points=[dict(zip("xyz", joint, strict=True)) for joint in joints_m.tolist()],
            indices=BONES.ravel().tolist(),
            color={"g": 0.8, "a": 1},
        )
    return update
