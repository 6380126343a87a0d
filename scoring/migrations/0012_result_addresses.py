from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scoring", "0011_doubt_difference"),
    ]

    operations = [
        migrations.AlterField(
            model_name="result",
            name="explanation",
            field=models.CharField(blank=True, max_length=80),
        ),
        migrations.AlterField(
            model_name="result",
            name="output",
            field=models.CharField(blank=True, max_length=80),
        ),
    ]
