"""Exports detectors with their own projects' code, and records what that code finds.

usage: export_models.py FOLDER IMAGES [NAME...]

Each model gets FOLDER/NAME/model.onnx and expected.json, which test/slow/exports.js reads.
Only DETR has trained weights. The others are random, so their boxes test arithmetic alone.
"""

import json
import shutil
import sys
from functools import partial
from pathlib import Path

import numpy as np
import rfdetr
import torch
import torchvision
import transformers
import ultralytics
import yaml
from PIL import Image, ImageOps
from torchvision.transforms.functional import to_tensor
from ultralytics.nn.tasks import yaml_model_load

PHOTOS = ["bus.jpg", "desk.jpg", "zidane.jpg"]


def calibrate(model, images, size):
    """Random weights give every cell the same score until the batch norms have seen an image."""
    for layer in model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1.0
    photos = [Image.open(path) for path in images]
    padded = [ImageOps.pad(photo, size, color=(114, 114, 114)) for photo in photos]
    batch = [to_tensor(photo) for photo in padded + [photo.resize(size) for photo in photos]]
    model.train()(torch.stack(batch))
    model.eval()


def record(family, classes, images, find, count=30, **options):
    """`find` gives rows of x1, y1, x2, y2, score, class and any extras. About `count` of them are kept."""
    rows = {path.name: np.asarray(find(path), dtype=float) for path in images}
    scores = np.sort(np.concatenate([found[:, 4] for found in rows.values()]))[::-1]
    gaps = scores[count : 2 * count - 1] - scores[count + 1 : 2 * count]
    options.setdefault("scoreThreshold", scores[count + gaps.argmax()] - gaps.max() / 2)
    images = {
        name: [
            {"box": list(row[:4]), "score": row[4], "classId": int(row[5]), "extras": list(row[6:])}
            for row in found
            if row[4] > options["scoreThreshold"]
        ]
        for name, found in rows.items()
    }
    assert sum(map(len, images.values())) >= 10, "the scores are saturated"
    return {"family": family, "classes": classes, "options": options, "images": images}


def ultralytics_rows(result):
    """The extras are a rotated box, the values of the keypoints, or the area of a mask."""
    if (turned := result.obb) is not None:
        limits = torch.tensor(result.orig_shape[::-1] * 2)
        return torch.column_stack([turned.xyxy.clamp(min=0).minimum(limits), turned.conf, turned.cls, turned.xywhr])
    if result.keypoints is not None:
        return torch.column_stack([result.boxes.data, result.keypoints.data.flatten(1)])
    if result.masks is not None:
        return torch.column_stack([result.boxes.data, torch.tensor([m.count_nonzero() for m in result.masks.data])])
    return result.boxes.data


def ultralytics_model(config, classes, size, family, folder, images, **export):
    description = yaml_model_load(config) | {"nc": classes}
    (folder / config).write_text(yaml.safe_dump(description))
    kind = ultralytics.RTDETR if "rtdetr" in config else ultralytics.YOLO
    model = kind(str(folder / config))
    for name, weights in model.model.named_parameters():
        if weights.requires_grad and ".bn." not in name and weights.abs().max() == 0:
            weights.normal_(0, 0.02)
    calibrate(model.model, images, size[::-1])
    if model.task == "obb":
        # Saturated scores tie, and a wild angle magnifies rounding into pixels.
        for name, weights in model.model.model[-1].named_parameters():
            if name.endswith(".2.weight") and weights.dim() == 4:
                weights *= 0.05
            elif "cv3" in name and name.endswith(".2.bias"):
                weights.zero_()
    torch.save({"model": model.model, "train_args": {"task": model.task}}, folder / "model.pt")
    kind(folder / "model.pt").export(format="onnx", imgsz=size, conf=1e-7, **export)

    model = kind(folder / "model.pt")
    choice = {"nms": False} if export.get("nms") is False else {}
    # As predict does with the exported file.
    rect = bool(export.get("dynamic"))

    def find(path):
        (result,) = model(path, imgsz=size, conf=1e-7, rect=rect, retina_masks=True, verbose=False, **choice)
        return ultralytics_rows(result)

    return record(family, classes, images, find) | {"task": model.task}


def torchvision_model(name, classes, folder, images, **settings):
    build = getattr(torchvision.models.detection, name)
    model = build(weights_backbone=None, num_classes=classes, **settings)
    calibrate(model.backbone, images, (320, 320))
    if "rcnn" in name:
        # Saturated scores tie, and wild proposals make every later step chaotic.
        for weights in model.roi_heads.box_predictor.parameters():
            weights *= 0.1
        model.rpn.head.bbox_pred.weight *= 0.001
        model.rpn.head.cls_logits.weight *= 0.1
    model.eval()
    first = to_tensor(Image.open(images[0]))
    axes = {"image": {1: "height", 2: "width"}}
    options = {"input_names": ["image"], "dynamic_axes": axes, "opset_version": 13, "dynamo": False}
    torch.onnx.export(model, ([first],), folder / "model.onnx", **options)
    if "mask" in name:
        return {"refused": "segmentation, pose or oriented"}

    def find(path):
        (found,) = model([to_tensor(Image.open(path))])
        return torch.column_stack([found["boxes"], found["scores"], found["labels"]])

    return record("torchvision", classes, images, find)


class LogitsAndBoxes(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, *inputs):
        outputs = self.model(*inputs)
        return outputs.logits, outputs.pred_boxes


def transformers_model(model, processor, family, folder, images, **options):
    model.config.save_pretrained(folder)
    processor.save_pretrained(folder)
    inputs = dict(sorted(processor(Image.open(images[0]), return_tensors="pt").items(), reverse=True))
    axes = {name: {0: "batch"} for name in inputs}
    if "pixel_mask" in inputs:
        axes["pixel_values"] |= {1: "channels", 2: "height", 3: "width"}
        axes["pixel_mask"] |= {1: "height", 2: "width"}
    torch.onnx.export(
        LogitsAndBoxes(model).eval(),
        tuple(inputs.values()),
        folder / "model.onnx",
        input_names=list(inputs),
        output_names=["logits", "pred_boxes"],
        dynamic_axes=axes,
        opset_version=17,
        dynamo=False,
    )
    pipeline = transformers.pipeline("object-detection", model=model, image_processor=processor)

    def find(path):
        image = Image.open(path)
        outputs = model(**processor(image, return_tensors="pt"))
        (found,) = processor.post_process_object_detection(outputs, 0, [image.size[::-1]])
        # The pipeline gives the same boxes, cut to whole pixels.
        piped = [list(item["box"].values()) for item in pipeline(image, threshold=0)]
        assert piped == found["boxes"].int().tolist()
        return torch.column_stack([found["boxes"], found["scores"], found["labels"]])

    return record(family, len(model.config.id2label), images, find, **options)


def detr(folder, images):
    name = "facebook/detr-resnet-50"
    model = transformers.AutoModelForObjectDetection.from_pretrained(name)
    processor = transformers.DetrImageProcessorPil.from_pretrained(name)
    every_photo = sorted(images[0].parent.glob("*.jpg"))
    return transformers_model(model, processor, "detr", folder, every_photo, scoreThreshold=0.5)


def padded_detr(folder, images):
    """Small and random, with the image processor that transformers' guide to fine-tuning sets."""
    stages = {"embedding_size": 16, "hidden_sizes": [16, 32, 64, 128], "depths": [1, 1, 1, 1]}
    backbone = transformers.ResNetConfig(**stages, out_features=["stage4"])
    layers = {"encoder_layers": 1, "decoder_layers": 1, "num_queries": 30, "init_std": 0.1}
    config = transformers.DetrConfig(backbone_config=backbone, num_labels=91, **layers)
    model = transformers.DetrForObjectDetection(config).eval()
    for name, weights in model.named_parameters():
        if "query_position" in name:
            weights.normal_(0, 1)
    processor = transformers.DetrImageProcessorPil(
        size={"max_height": 320, "max_width": 320}, pad_size={"height": 320, "width": 320}
    )
    expected = transformers_model(model, processor, "detr", folder, images)
    # Training scales the boxes to the padded image, which the postprocessing does not undo.
    for path in images:
        _, rows, columns = processor(Image.open(path), return_tensors="pt")["pixel_mask"].nonzero().T
        scales = [320 / (int(axis.max()) + 1) for axis in (columns, rows)] * 2
        for found in expected["images"][path.name]:
            found["box"] = [edge * scale for edge, scale in zip(found["box"], scales, strict=True)]
    return expected


def rt_detr(name, classes, folder, images):
    config = getattr(transformers, f"{name}Config")(num_labels=classes, decoder_layers=2)
    model = getattr(transformers, f"{name}ForObjectDetection")(config)
    for layer in model.model.backbone.modules():
        if isinstance(layer, torch.nn.Conv2d):
            torch.nn.init.kaiming_normal_(layer.weight, nonlinearity="linear")
    calibrate(model.model, images, (480, 320))
    processor = transformers.RTDetrImageProcessorPil(size={"height": 320, "width": 480})
    return transformers_model(model.eval(), processor, "rt-detr", folder, images)


def rf_detr(name, folder, images, **settings):
    model = getattr(rfdetr, name)(pretrain_weights=None, device="cpu", **settings)
    for weights_name, weights in model.model.model.named_parameters():
        # Queries go to proposals by rank, which rounding can change, so they are all made alike.
        if weights_name in ("query_feat.weight", "refpoint_embed.weight"):
            weights.copy_(weights[0].clone())
        # The box layers start at zero, which would leave them untested.
        elif weights.abs().max() == 0 and "norm" not in weights_name:
            weights.normal_(0, 0.02)
    Path(model.export(str(folder), verbose=False)).rename(folder / "model.onnx")
    if "Seg" in name:
        return {"refused": "segmentation, pose or oriented"}

    def find(path):
        found = model.predict(Image.open(path), threshold=0)
        return np.column_stack([found.xyxy, found.confidence, found.class_id])

    return record("rf-detr", model.model_config.num_classes + 1, images, find)


yolo = partial(partial, ultralytics_model)
vision = partial(partial, torchvision_model)
SMALL = {"min_size": 256, "max_size": 384}
MODELS = {
    "yolo11-1": yolo("yolo11n.yaml", 1, (256, 416), "yolov8", simplify=True),
    "yolov8-2-dynamic": yolo("yolov8n.yaml", 2, (320, 192), "yolov8", dynamic=True),
    "yolov8-1000": yolo("yolov8n.yaml", 1000, (160, 256), "yolov8", opset=12),
    "yolov8-2-batch3": yolo("yolov8n.yaml", 2, (160, 256), "yolov8", batch=3),
    "yolo11-1-nms": yolo("yolo11n.yaml", 1, (256, 416), "yolov8-nms", nms=True),
    "yolov8-1000-nms": yolo("yolov8n.yaml", 1000, (160, 256), "yolov8-nms", nms=True),
    "yolov8-2-nms-dynamic": yolo("yolov8n.yaml", 2, (320, 192), "yolov8-nms", nms=True, dynamic=True),
    "yolov10-2": yolo("yolov10n.yaml", 2, (256, 416), "yolov10", nms=False),
    "yolo26-1-dynamic": yolo("yolo26n.yaml", 1, (320, 192), "yolov10", nms=False, dynamic=True),
    "yolo26-1000": yolo("yolo26n.yaml", 1000, (160, 256), "yolov10", nms=False, simplify=False),
    "ultralytics-rtdetr-2": yolo("rtdetr-l.yaml", 2, (256, 256), "ultralytics-rt-detr"),
    "yolov8-seg-dynamic": yolo("yolov8n-seg.yaml", 2, (160, 128), "yolov8", dynamic=True, simplify=False),
    "yolo11-seg-nms": yolo("yolo11n-seg.yaml", 3, (128, 160), "yolov8-nms", nms=True),
    "yolo26-seg": yolo("yolo26n-seg.yaml", 2, (128, 160), "yolov10", nms=False),
    "yolov8-pose-nms": yolo("yolov8n-pose.yaml", 1, (128, 160), "yolov8-nms", nms=True, simplify=False),
    "yolo26-pose-dynamic": yolo("yolo26n-pose.yaml", 1, (160, 128), "yolov10", nms=False, dynamic=True),
    "yolov8-obb-batch2": yolo("yolov8n-obb.yaml", 4, (128, 160), "yolov8", batch=2),
    "yolo11-obb-nms": yolo("yolo11n-obb.yaml", 3, (128, 160), "yolov8-nms", nms=True),
    "yolo26-obb": yolo("yolo26n-obb.yaml", 2, (128, 160), "yolov10", nms=False),
    "ssdlite-2": vision("ssdlite320_mobilenet_v3_large", 2),
    "faster-rcnn-91": vision("fasterrcnn_mobilenet_v3_large_320_fpn", 91, box_score_thresh=0.012),
    "retinanet-3": vision("retinanet_resnet50_fpn", 3, score_thresh=0.005, **SMALL),
    "fcos-1000": vision("fcos_resnet50_fpn", 1000, score_thresh=0.05, **SMALL),
    "mask-rcnn": vision("maskrcnn_resnet50_fpn", 2, box_detections_per_img=5, **SMALL),
    "detr": detr,
    "detr-padded": padded_detr,
    "rt-detr-2": partial(rt_detr, "RTDetr", 2),
    "d-fine-4": partial(rt_detr, "DFine", 4),
    "rf-detr-nano": partial(rf_detr, "RFDETRNano"),
    "rf-detr-seg": partial(rf_detr, "RFDETRSegNano"),
}


def main(root, photos, *names):
    torch.set_grad_enabled(False)
    for name in names or MODELS:
        folder = Path(root, name)
        if (folder / "expected.json").exists():
            continue
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        torch.manual_seed(0)
        expected = MODELS[name](folder, [Path(photos, photo) for photo in PHOTOS])
        (folder / "expected.json").write_text(json.dumps(expected))


if __name__ == "__main__":
    main(*sys.argv[1:])
