import numpy as np

from glinet_desktop.analysis.results import Coverage
from glinet_desktop.export.figures import Figures
from glinet_desktop.export.options import Options
from glinet_desktop.study import edits, signing
from glinet_desktop.study.vocabulary import read_vocabulary
from recordings import write_video
from studies import score, study_of


def test_playback_holds_a_map_briefly_and_a_stop_gets_the_frames_own(start, tmp_path, plain_picture, polyp_pictures):
    doctor, predictions = start(), {}
    doctor.drop(write_video(tmp_path / "a.mp4", [plain_picture] * 20 + polyp_pictures, options={"crf": "17"}))
    doctor.await_analysis()
    screen, study, caption = doctor.screen, doctor.review.study, doctor.workspace.caption
    doctor.wait(lambda: not screen.analyser.has_later)
    scores = screen.source.scores

    def note():
        if doctor.player.is_playing:
            predictions[screen.moment.frame] = screen.prediction.judgement, caption.network.text()

    doctor.press("Ctrl+Left")
    doctor.player.shown.connect(note)
    doctor.press("Space")
    doctor.wait(lambda: not doctor.player.is_playing)
    for frame, (judgement, network) in predictions.items():
        held = int(scores.number[scores.number <= frame][-1])
        assert (frame - held < 7.5, judgement) == (True, study.result(screen.source, held).score.judgement)
        assert network == ("Screening network" if judgement.screened else "Full network")

    (item,) = doctor.review.items
    passed_over = next(frame for frame in item.frames if frame not in scores.number)
    screen.show(screen.source, passed_over)
    doctor.wait(lambda: screen.moment.frame == passed_over and screen.is_flagged)
    assert screen.prediction.judgement != study.held_result(screen.source, passed_over).score.judgement
    assert (caption.network.text(), screen.source.scores) == ("Full network", scores)
    attention = screen.prediction.attention
    doctor.press("Return")
    (item,) = doctor.review.items
    assert np.array_equal(study.store.attention(study.model.sha256, *item.at[:2]).values, attention.values)
    figures = Figures(study, Options())
    assert (item.at.frame, bool(figures.at(item.at, item).lines)) == (passed_over, True)
    figures.close()


def test_fainter_candidates_are_confirmed_afterwards_and_signing_counts_those_left(start, tmp_path, polyp_video):
    with study_of(tmp_path / "a.glinet", polyp_video) as study:
        score(study, [0, 7, 14, 21, 24], faint=[7, 14], screened=True, count=25)
        study.record(study.sources[0], [], Coverage("ok", None, 720, 540, 25, 0.96))
        study.apply(edits.change(study.sensitivity, stop=3))
        assert "2 frames still to be checked at this sensitivity" in signing.open_points(study, [], read_vocabulary())
    doctor = start()
    doctor.drop(study.path)
    doctor.await_analysis()
    doctor.wait(lambda: doctor.window.status.activity.text() == "Analysis complete" and doctor.review.items)
    assert doctor.review.study.unconfirmed(doctor.screen.source) == []
    assert not doctor.review.items[0].is_minor
