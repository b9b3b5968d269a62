"""A project whose dictionary has a verb and its phrasal verbs."""

from sensetag import Project

PICK = "pick.v"
DICTIONARY = "lemma,gloss\npick.v,choose\npick.v,pluck\npick_up.v,lift\npick_up.v,learn\npick_on.v,bully\n"
_LINES = (
    "id,lemma,left,keyword,right\n"
    "up,pick.v,She,picked,the shell up.\n"
    "on,pick.v,They,pick,on him.\n"
    "plain,pick.v,We,pick,a fight.\n"
)


def create_phrase_project(directory, write):
    project = Project.new(directory / "phrases.sensetag", inventory=write("phrases.csv", DICTIONARY))
    project.import_files(write("phrase-lines.csv", _LINES))
    return project
